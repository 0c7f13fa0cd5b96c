"""Running `compare` and single calls in this process."""

import asyncio
import json
from pathlib import Path

from swapgate_core.config import load_config
from swapgate_evaluator.case import Case, Request, Suite
from swapgate_evaluator.compare import Scope, compare
from swapgate_evaluator.replay import RunOptions, open_session, resolve_model

DOLLAR_A_THOUSAND = {"input_price": 1000, "output_price": 1000}


def write_catalog(count, keyword="ok", prompt="Question {}"):
    tasks = [
        {"id": f"t{n}", "description": prompt.format(n), "keywords": [keyword]}
        for n in range(count)
    ]
    Path("tasks.yaml").write_text(json.dumps({"tasks": tasks}))


def settings_for(url, model=None, **settings):
    """The models `old` and `new`, both at `url`. There is no budget unless one is given."""
    models = {name: {"base_url": url, **(model or {})} for name in ("old", "new")}
    return load_config(**{"budget_usd": "none", "models": models} | settings)


def comparing(config, *, rejudge=False, **options):
    options = RunOptions(**options)
    return compare(
        config, Path("tasks.yaml"), "old", "new", Scope(rejudge=rejudge), options=options
    )


def gate(config, **options):
    return asyncio.run(comparing(config, **options)).receipt


def verdicts(receipt):
    return [side.verdict for case in receipt.cases for side in (case.baseline, case.candidate)]


def case_of(request="Hello", **fields):
    if isinstance(request, str):
        request = Request([{"role": "user", "content": request}])
    return Case(id="c", template="t", cluster="t", request=request, **fields)


def in_session(config, work, *, cases=(), spec="new", resume=False):
    """Return what `work(session, model)` comes to."""
    suite = Suite(
        name="s",
        hash="sha256:0",
        origin="drafted",
        approved_by="tester",
        coverage=1,
        templates={},
        cases=cases,
    )

    async def run():
        model = resolve_model(spec, config)
        options = RunOptions(resume=resume)
        async with open_session(config, suite, [model], None, options) as session:
            return await work(session, model)

    return asyncio.run(run())


def ask(config, case=None, *, spec="new", resume=False, **limits):
    """Return the reply to one case, and what a receipt would say of the model."""
    case = case or case_of()

    async def work(session, model):
        return await session.ask("key", model, case.request, case=case, **limits), session.info(
            model
        )

    return in_session(config, work, cases=[case], spec=spec, resume=resume)


def written():
    """All that runs have left in the data folder, keys apart."""
    paths = (path for path in Path(".swapgate").rglob("*") if path.is_file())
    return "".join(p.read_text(errors="replace") for p in paths if p.parent.name != "keys")
