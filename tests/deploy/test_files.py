"""The deployment files name only commands, flags and settings that exist, and agree."""

import json
import re
import shlex
import tomllib

import click
import pytest

from swapgate.cli import swapgate
from swapgate_core.config import load_config
from swapgate_daemon.receive.access import Access
from tests.support.deploy import DEPLOY, containers, environment, pods, read_yaml, resources
from tests.support.project import REPOSITORY

DOCKERFILE = (DEPLOY / "Dockerfile").read_text()


def command_lines():
    yield json.loads(re.search(r"^CMD (.*)", DOCKERFILE, re.MULTILINE)[1])
    yield read_yaml("compose.yaml")["services"]["schedule"]["command"]
    for unit in sorted(DEPLOY.glob("systemd/*.service")):
        yield shlex.split(re.search(r"^ExecStart=(.*)", unit.read_text(), re.MULTILINE)[1])[1:]
    yield from (containers()[name]["args"] for name in ("collector", "schedule", "receipts"))


@pytest.mark.parametrize("words", list(command_lines()), ids=" ".join)
def test_commands_and_flags_exist(words):
    name, *flags = words
    parent = click.Context(swapgate)
    assert swapgate.get_command(parent, name).make_context(name, flags, parent).args == []


@pytest.mark.parametrize("name", ["scheduler", "worker"])
def test_dask_commands_and_flags_exist(name):
    from distributed.cli import dask_scheduler, dask_worker

    container = containers()[name]
    command = {"scheduler": dask_scheduler, "worker": dask_worker}[name].main
    assert container["command"] == ["dask", command.name]
    # Dask hands flags that it does not know to preloaded scripts.
    assert not command.make_context(name, container["args"]).params["preload_argv"]


@pytest.mark.parametrize("name", ["swapgate.toml", "kubernetes/config/swapgate.toml"])
def test_configs_load_and_write_only_to_the_volume(name):
    (job,) = load_config(DEPLOY / name).jobs
    assert all(path.is_relative_to("/var/lib/swapgate") for path in (job.suite, *job.reports))


@pytest.fixture
def settings_of(monkeypatch):
    def load(name):
        variables = environment(containers()[name])
        if variables.pop("SWAPGATE_CONFIG", None):
            monkeypatch.setenv("SWAPGATE_CONFIG", str(DEPLOY / "kubernetes/config/swapgate.toml"))
        config = load_config()
        for variable, value in variables.items():
            monkeypatch.setenv(variable, value)
            before, config = config, load_config()
            assert config != before, f"{variable} sets nothing"
        return config

    return load


def test_collectors_share_a_key_and_an_archive(settings_of):
    config = settings_of("collector")
    assert config.redaction.key and config.archive.url and Access(config.collector).has_token


def test_the_nightly_job_reads_the_archive_through_dask(settings_of):
    config = settings_of("schedule")
    (port,) = resources("Service")["dask-scheduler"]["spec"]["ports"]
    assert config.archive.url and config.scheduler == f"tcp://dask-scheduler:{port['port']}"


def test_the_receipt_server_sees_the_receipts_and_nothing_else(settings_of):
    config = settings_of("receipts")
    assert config.collector.read_token and not config.archive.url
    (mount,) = (m for m in containers()["receipts"]["volumeMounts"] if m["name"] == "state")
    assert mount["readOnly"] and mount["mountPath"] == str(config.data.receipts)
    (state,) = (m for m in containers()["schedule"]["volumeMounts"] if m["name"] == "state")
    signed_in = re.search(r"SWAPGATE_DATA_DIR=(\S+)", DOCKERFILE)[1]
    assert f"{state['mountPath']}/{mount['subPath']}" == f"{signed_in}/receipts"


def test_the_gateway_routes_traces_and_logs_to_every_collector():
    gateway = read_yaml("kubernetes/config/gateway.yaml")
    fleet = resources("StatefulSet")["collector"]["spec"]
    names = [f"collector-{n}.{fleet['serviceName']}:4317" for n in range(fleet["replicas"])]
    assert gateway["exporters"]["loadbalancing"]["resolver"]["static"]["hostnames"] == names
    for signal in ("traces", "logs"):
        assert gateway["service"]["pipelines"][signal]["exporters"] == ["loadbalancing"]


@pytest.mark.parametrize("name", resources("Service"))
def test_a_service_leads_to_ports_of_one_pod(name):
    service = resources("Service")[name]["spec"]
    (pod,) = (pod for pod in pods() if pod["metadata"]["labels"] == service["selector"])
    offered = {p["name"] for c in pod["spec"]["containers"] for p in c.get("ports", ())}
    assert {port["targetPort"] for port in service["ports"]} <= offered


def test_the_manual_makes_every_secret():
    manual = (REPOSITORY / "docs/deploy.md").read_text()
    manifests = "".join(path.read_text() for path in DEPLOY.glob("kubernetes/*.yaml"))
    needed = {f"create secret generic {n}" for n in re.findall(r"Ref: {name: (\w+)", manifests)}
    needed |= {f"{key}=" for key in re.findall(r"secretKeyRef: .*key: ([\w-]+)", manifests)}
    assert needed and not {words for words in needed if words not in manual}


def test_the_build_context_holds_what_the_wheel_needs():
    kept = re.findall(r"^!(.*)", (REPOSITORY / ".dockerignore").read_text(), re.MULTILINE)
    build = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())
    wheel = build["tool"]["hatch"]["build"]["targets"]["wheel"]
    for path in [build["project"]["readme"], *wheel["packages"], *wheel.get("force-include", ())]:
        assert f"{path}/".startswith(tuple(kept)), path
