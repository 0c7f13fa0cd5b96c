"""Naming models, and finding their keys and prices."""

import base64
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from swapgate_core.config import load_config
from swapgate_core.errors import UsageError
from swapgate_core.web import Tls, http_server, in_background
from swapgate_evaluator.replay import resolve_model
from swapgate_evaluator.replay.models import recorded_price
from swapgate_evaluator.replay.prices import Price, price_of
from tests.collector.test_access import self_signed
from tests.support.faults import completion, faulty_server
from tests.support.replay import ask, settings_for

FREE = {"input_price": 0, "output_price": 0}


@pytest.mark.parametrize(
    ("spec", "name", "url", "api", "key"),
    [
        ("openai:gpt-4o", "gpt-4o", "https://api.openai.com/v1", "chat", "o"),
        ("openai-responses:gpt-4o", "gpt-4o", "https://api.openai.com/v1", "responses", "o"),
        ("anthropic:claude", "claude", "https://api.anthropic.com/v1", "anthropic", "a"),
        ("ollama:llama3:8b", "llama3:8b", "http://127.0.0.1:11434/v1", "chat", None),
        ("m@https://api.openai.com/v1/", "m", "https://api.openai.com/v1", "chat", None),
        ("a/b@1@http://h.test/v1/chat/completions", "a/b@1", "http://h.test/v1", "chat", None),
        ("named", "claude", "https://api.anthropic.com/v1", "anthropic", "a"),
        ("elsewhere", "elsewhere", "http://h.test", "anthropic", None),
    ],
)
def test_each_way_of_naming_a_model(monkeypatch, spec, name, url, api, key):
    monkeypatch.setenv("OPENAI_API_KEY", "o\n")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a")
    models = {
        "named": {"provider": "anthropic", "model": "claude"},
        "elsewhere": {"provider": "anthropic", "base_url": "http://h.test"},
    }
    model = resolve_model(spec, load_config(models=models))
    assert (model.name, model.base_url, model.api, model.key) == (name, url, api, key)


@pytest.mark.parametrize(
    "spec", ["gpt-4o", "m@htp://u:hunter2@h.test", "m@http://u:hunter2/x@h.test", "m@http://"]
)
def test_a_bad_name_is_refused_without_repeating_its_password(spec):
    with pytest.raises(UsageError) as refusal:
        resolve_model(spec, load_config())
    assert "hunter2" not in str(refusal.value)


def test_a_key_pasted_as_the_variable_is_not_repeated():
    config = settings_for("http://127.0.0.1:1", {"api_key_env": "sk-abcdef"})
    with pytest.raises(UsageError, match="not the key") as refusal:
        resolve_model("new", config)
    assert "abcdef" not in str(refusal.value)


def test_a_missing_key_is_named_before_any_call():
    with faulty_server() as server, pytest.raises(UsageError, match="Set NO_SUCH_KEY"):
        ask(settings_for(server.url, {"api_key_env": "NO_SUCH_KEY"}))
    assert not server.calls


def test_credentials_in_a_url_reach_its_host_but_not_the_label():
    with faulty_server() as server:
        spec = "m@" + server.url.replace("//", "//me:p%40ss@") + "?code=abc"
        _, info = ask(load_config(budget_usd="none"), spec=spec)
    assert info.model == f"m@{server.url}"
    assert server.calls[0].headers["authorization"][6:] == base64.b64encode(b"me:p@ss").decode()
    assert server.calls[0].query == "code=abc"


def test_a_key_can_go_in_a_header_of_its_own(monkeypatch):
    monkeypatch.setenv("KEY", "k")
    with faulty_server() as server:
        ask(settings_for(server.url, {"api_key_env": "KEY", "api_key_header": "api-key"}))
    assert server.calls[0].headers["api-key"] == "k"
    assert "authorization" not in server.calls[0].headers


def test_loopback_skips_the_proxy(monkeypatch):
    with faulty_server() as server, faulty_server() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.removesuffix("/v1"))
        assert ask(settings_for(server.url))[0].status == "success"
    assert not proxy.calls


def test_a_remote_host_goes_through_the_proxy(monkeypatch):
    def first_line():
        with proxy.accept()[0] as connection, connection.makefile("rb") as received:
            return received.readline()

    with socket.create_server(("127.0.0.1", 0)) as proxy, ThreadPoolExecutor() as threads:
        proxy.settimeout(60)
        line = threads.submit(first_line)
        monkeypatch.setenv("HTTP_PROXY", f"127.0.0.1:{proxy.getsockname()[1]}")
        ask(settings_for("http://models.test/v1", replay={"retries": 0}))
    assert line.result().startswith(b"POST http://models.test/v1/chat/completions")


def test_the_config_price_comes_before_the_table():
    config = load_config(models={"gpt-4o": FREE})
    assert resolve_model("gpt-4o@http://h.test", config).price == Price(0, 0)
    assert resolve_model("gpt-4o@http://h.test", load_config()).price.input > 0


def test_a_free_local_copy_does_not_make_the_hosted_model_free():
    config = load_config(models={"mine": {"model": "gpt-4o", "base_url": "http://h.test", **FREE}})
    assert resolve_model("openai:gpt-4o", config).price.output > 0


def test_the_table_knows_prefixes_tiers_and_what_it_does_not_know():
    assert price_of("openai/gpt-4o") == price_of("gpt-4o")
    assert price_of("no-such-model") is None
    sonnet = price_of("claude-sonnet-4-5")
    assert sonnet.cost(200_000, 0) == pytest.approx(0.6)
    assert sonnet.cost(200_001, 0) == pytest.approx(1.2, rel=1e-4)
    assert sonnet.cost(1000, 0, cache_read_tokens=1000) == pytest.approx(0.0003)


@pytest.mark.parametrize(
    ("spec", "priced"),
    [
        ("ollama:deepseek-r1", False),
        ("ollama:gpt-4o", False),
        ("deepseek-r1@http://gpu.test/v1", False),
        ("gpt-oss-20b@http://gpu.test/v1", False),
        ("openai/gpt-oss-20b@http://gpu.test/v1", False),
        ("mistralai/Mistral-7B-Instruct-v0.3@http://gpu.test/v1", False),
        ("deepseek-ai/DeepSeek-V3@http://gpu.test/v1", False),
        ("mistralai/mistral-nemo@http://gpu.test/v1", False),
        ("deepseek:deepseek-chat", True),
        ("groq:openai/gpt-oss-20b", True),
        ("groq/llama-3.1-8b-instant@http://gateway.test/v1", True),
        ("deepseek/deepseek-chat@http://gateway.test/v1", True),
        ("claude-sonnet-4-5@http://gateway.test/v1", True),
    ],
)
def test_open_weights_have_a_price_only_where_someone_else_hosts_them(spec, priced):
    assert (resolve_model(spec, load_config()).price is not None) == priced


def test_recorded_traffic_is_priced_by_the_same_rules():
    config = load_config(models={"mine": {"model": "qwen3", "base_url": "http://h.test", **FREE}})
    assert recorded_price("qwen3", config) == Price(0, 0)
    assert recorded_price("deepseek-chat", config, "deepseek").input > 0
    assert recorded_price("gpt-oss-20b", config, "openai") is None
    assert recorded_price("gpt-4o", config, "ollama") is None


def test_a_dearer_service_has_its_own_price():
    model = resolve_model("openai:gpt-5", load_config())
    assert model.price_for({"service_tier": "priority"}).output > model.price.output


def test_a_proxy_that_refuses_is_named_without_its_password(monkeypatch):
    def refuse():
        for _ in range(2):
            with proxy.accept()[0] as connection:
                heard.append(connection.recv(4096))
                connection.sendall(b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n")

    heard = []
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:hunter2@127.0.0.1:{proxy.getsockname()[1]}")
        threading.Thread(target=refuse, daemon=True).start()
        reply, _ = ask(settings_for("https://models.test/v1"))
    assert heard[0].startswith(b"CONNECT models.test:443")
    assert base64.b64encode(b"me:hunter2") in heard[0]
    assert "through the proxy: HTTP 407" in reply.error and "hunter2" not in reply.error


def test_https_is_verified_against_the_named_roots(project, monkeypatch):
    cert, key = self_signed(project)
    app = Starlette(routes=[Route("/{any:path}", JSONResponse(completion()))])
    with in_background(http_server(app, "127.0.0.1:0", Tls(cert, key))) as port:
        command = ["doctor", f"m@https://127.0.0.1:{port}/v1"]
        assert "certificate verify failed" in project.run(*command, code=1).stdout
        monkeypatch.setenv("SSL_CERT_FILE", str(cert))
        assert "Answered as served" in project.run(*command, code=1).stdout
