"""A plan in the terminal: the template-by-model grid, and why a template stays."""

from __future__ import annotations

from swapgate.cli.output import say, say_table
from swapgate_core.escape import one_line
from swapgate_evaluator.gate.words import dollars
from swapgate_evaluator.receipt.model import Receipt
from swapgate_evaluator.receipt.plan_wording import MORE_CASES, cell, effort, grid, why_it_stays


def say_grid(receipt: Receipt) -> None:
    plan, rows = receipt.plan, grid(receipt)
    assert plan
    models = [info.model for info in plan.candidates]
    names = {model: _short(model) for model in [*models, plan.baseline]}
    if len(set(names.values())) < len(names):
        names = {model: one_line(model, 80) for model in names}
    monthly = ["A month", "After"] if any(row.before_usd for row in rows) else []
    say()
    say_table(
        ["Template", *(names[model] for model in models), "Route", *monthly],
        [
            (
                one_line(row.template.name, 32),
                *(cell(row.trials.get(model), plan) for model in models),
                names[row.model],
                *(map(dollars, (row.before_usd, row.after_usd)) if monthly else ()),
            )
            for row in rows
        ],
    )
    for row in rows:
        if row.model == plan.baseline:
            say(f'  "{one_line(row.template.name, 40)}" stays. {one_line(why_it_stays(row), 300)}')
    if any(row.template.cases < plan.least_cases for row in rows):
        say(f"  {MORE_CASES}")
    say(f"  {effort(plan)}")


def _short(model: str) -> str:
    return one_line(model.partition("@http")[0], 40)
