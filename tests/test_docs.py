"""The guide's commands work, the reference is current, and every link leads somewhere."""

import contextlib
import json
import random
import re
import shlex
import subprocess
import time
import tomllib

import pytest

from swapgate import reference
from swapgate.demo.apps import APPS
from swapgate.demo.models import PRICES, scripted_models
from swapgate.demo.traffic import send_traffic
from swapgate_core.web import serve_http
from tests.support.project import REPOSITORY, SWAPGATE
from tests.support.traffic import logged_call

DOCS = REPOSITORY / "docs"
PAGES = [*REPOSITORY.glob("*.md"), *DOCS.glob("*.md")]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / "guide.md").read_text(), re.DOTALL)


def traffic_after_the_swap():
    rng, now = random.Random(2), time.time()
    for number in range(240):
        app = APPS[number % len(APPS)]
        answer = app.answer(question := app.question(rng), "reworded")
        said = {"system": app.system, "tool_calls": answer.tool_calls, "tools": app.tools}
        times = {"startTime": now, "endTime": now + 0.5, "model": "cheaper"}
        yield logged_call(number, question, answer.output, **said) | times


def test_the_guide_from_the_first_span_to_the_watch(project):
    lines = "".join(blocks("sh")).replace("\\\n", "").splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("swapgate ")]
    assert tomllib.loads(blocks("toml")[0])["models"].keys() == PRICES.keys()
    with contextlib.ExitStack() as running:
        port = running.enter_context(serve_http(scripted_models(), "127.0.0.1:0"))
        url = json.dumps(f"http://127.0.0.1:{port}/v1")
        tables = (
            f"[models.{name}]\nbase_url = {url}\ninput_price = {cost}\noutput_price = {4 * cost}\n"
            for name, (cost, _) in PRICES.items()
        )
        project.write("swapgate.toml", "".join(tables))
        for words in commands:
            if words == ["collect"]:
                send_traffic(running.enter_context(project.collector()).grpc)
            elif words[0] in ("ui", "review"):
                command = [*SWAPGATE, *words, "--no-open"]
                with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as page:
                    link = page.stdout.readline()
                    page.terminate()
                assert link.startswith("http://127.0.0.1")
            elif words[0] == "doctor":  # which rightly finds that a script can call no tool
                assert project.run(*words, code=1).stdout.count("Answered as") == len(PRICES)
            else:
                if words[0] == "watch":
                    project.capture(traffic_after_the_swap())
                project.run(*words)
    assert commands[-1][0] == "watch" and (project.root / "litellm.yaml").exists()


def test_the_command_reference_is_current():
    assert (DOCS / "commands.md").read_text() == reference.generate(), "run `make schemas`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
