"""promptfoo, an evaluation runner in Node, with three checks on each answer."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path

from benchmarks.lab import CONCURRENCY
from benchmarks.model import refuses
from benchmarks.process import Process, Usage, expect
from benchmarks.traffic import Call

_PACKAGE = Path("promptfoo/node_modules/promptfoo")
_OFFLINE = Path(__file__).with_name("guests") / "offline.cjs"
_SWITCHED_OFF = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")


def version(peers: Path) -> str:
    return f"promptfoo {json.loads((peers / _PACKAGE / 'package.json').read_bytes())['version']}"


def evaluate(
    peers: Path,
    folder: Path,
    url: str,
    calls: Sequence[Call],
    models: Sequence[str] = ("old", "new"),
) -> Usage:
    prompt = [{"role": role, "content": "{{" + role + "}}"} for role in ("system", "user")]
    endpoint = {"apiBaseUrl": url, "apiKey": "unused"}
    config = {
        "prompts": [json.dumps(prompt)],
        "providers": [{"id": f"openai:chat:{name}", "config": endpoint} for name in models],
        "tests": [{"vars": dict(call.messages), "assert": _checks(call)} for call in calls],
    }
    (folder / "promptfooconfig.json").write_text(json.dumps(config))
    command = [
        *(peers / "node/bin/node", "--require", _OFFLINE),
        *(peers / _PACKAGE / "dist/src/entrypoint.js", "eval", f"--max-concurrency={CONCURRENCY}"),
        *(f"--no-{extra}" for extra in ("cache", "share", "table", "progress-bar")),
    ]
    env = {f"PROMPTFOO_DISABLE_{feature}": "1" for feature in _SWITCHED_OFF}
    with Process(
        command, folder, env | {"DO_NOT_TRACK": "1", "PROMPTFOO_FAILED_TEST_EXIT_CODE": "0"}
    ) as process:
        usage = process.finish()
    passed = re.findall(r"([\d,]+) passed", usage.output)
    right = sum(not refuses(model, call.messages[-1][1]) for call in calls for model in models)
    expect("answers that promptfoo passed", passed, [f"{right:,}"])
    return usage


def _checks(call: Call) -> list[dict[str, str]]:
    order = call.answer.split()[1]
    checks = (("contains", order), ("not-contains", "cannot"), ("regex", r"in \d+ days"))
    return [{"type": kind, "value": value} for kind, value in checks]
