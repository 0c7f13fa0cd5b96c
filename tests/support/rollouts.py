"""Made-up receipts of a plan and of a watch."""

from swapgate_evaluator.gate.model import Bill, Plan, Signal, Trial, Watch
from swapgate_evaluator.results import ModelInfo, Pair
from tests.support.receipts import cases, issue, result

PRICES = {"tiny": 0.0002, "small": 0.0009, "old": 0.005}
SIZE = 70


def plan(config, failing=None, prices=PRICES, baseline="old", **options):
    """`failing` has, for each template, how many cases each model that was tried on it fails."""
    failing = failing or {"orders": {"tiny": 30, "small": 0}, "chat": {"tiny": 35, "small": 28}}
    results, trials, bills = [], [], []
    for place, (template, counts) in enumerate(failing.items()):
        for number, case in enumerate(own := cases(template, pp=SIZE)):
            case.draw = number
            case.pairs = [
                Pair(model=m, baseline=result("p"), candidate=result("pf"[number < n]))
                for m, n in counts.items()
            ]
        results += own
        trials += [
            Trial(
                template=template,
                model=model,
                verdict="fail" if failed > 1 else "pass",
                reason=f"It failed {failed} cases.",
                pass_rate=1 - failed / SIZE,
                baseline_pass_rate=1,
                cost_per_call_usd=prices[model] * (1 + place / 9),
                baseline_cost_per_call_usd=prices[baseline],
            )
            for model, failed in counts.items()
        ]
        price = min(prices[m] for m in (baseline, *(m for m, n in counts.items() if n <= 1)))
        bills.append(
            Bill(template=template, before_usd=1e5 * prices[baseline], after_usd=1e5 * price)
        )
    found = Plan(
        baseline=baseline,
        candidates=[ModelInfo(model=model) for model in prices if model != baseline],
        trials=trials,
        least_cases=10,
        bills=bills,
        calls=300,
        matrix_calls=900,
    )
    options = {"shares": dict.fromkeys(failing, 1 / len(failing))} | options
    return issue(config, results, kind="plan", plan=found, baseline=baseline, **options)


def watch(config):
    signals = [
        Signal(
            template="orders",
            name="latency",
            verdict="pass",
            text='"Orders" on new: latency is as it was.',
        ),
        Signal(
            template="chat",
            name="refusals",
            verdict="fail",
            text='"Chat" on new: refusals rose to 12%.',
        ),
    ]
    found = Watch(
        since="2026-01-01T00:00:00+00:00",
        calls=900,
        signals=signals,
        cost_before_usd=8,
        cost_now_usd=2,
    )
    return issue(config, [], kind="watch", watch=found, shares={"orders": 0.5, "chat": 0.5})
