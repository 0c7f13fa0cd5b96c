"""One candidate on one template, replayed in random order until its outcome is clear."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from swapgate_evaluator.case import Case
from swapgate_evaluator.gate import Gate
from swapgate_evaluator.gate.figures import cost_per_call, estimated_rate, interval, percentile
from swapgate_evaluator.gate.model import Trial
from swapgate_evaluator.gate.routes import NOT_REPLAYED, obstacle
from swapgate_evaluator.gate.rule import DEFAULT_LEVEL, risk_per_side
from swapgate_evaluator.gate.tally import Tally, is_decided, units_of
from swapgate_evaluator.gate.words import counted
from swapgate_evaluator.receipt.issue import thresholds_of
from swapgate_evaluator.results import CaseResult, Role
from swapgate_evaluator.run import Pair, Runner, Variant
from swapgate_evaluator.run.scoring import batches

_FIRST_BATCH = 12
_ENOUGH_TO_MEASURE = 24  # cases, before cost, latency or undecided answers end a trial


@dataclass
class Tried:
    variant: Variant
    trial: Trial
    pairs: list[Pair] = field(default_factory=list)


def skipped(template: str, variant: Variant, reason: str) -> Tried:
    trial = Trial(template=template, model=variant.label, verdict="skipped", reason=reason)
    return Tried(variant, trial)


def entry_of(runner: Runner, case: Case) -> CaseResult:
    """A case that no model has answered yet. Must-pass cases are all replayed, not sampled."""
    queue = None if case.must_pass else "replay"
    return runner.entry(case, NOT_REPLAYED, baseline=NOT_REPLAYED, queue=queue)


async def try_candidate(
    runner: Runner,
    cases: Sequence[Case],
    waiting: Tally,
    variants: dict[Role, Variant],
    first_draw: int = 0,
) -> Tried:
    """`cases` are in the order of their draws, and `waiting` holds each one's `entry_of`.

    The gate's sampling rule allows repeated looks.
    """
    if first_draw:
        cases = [case for case in cases if case.must_pass or runner.draws[case.id] >= first_draw]
    entries = Tally([waiting[case.id] for case in cases]) if first_draw else waiting.copy()
    tried = skipped(cases[0].template, variants["candidate"], "")
    tried.trial.first_draw, tried.trial.repaired = first_draw, first_draw > 0

    def settled() -> bool:
        changes = [
            entries.record(pair.case.id, pair.results["baseline"], pair.results["candidate"])
            for pair in pairs
        ]
        if any(changes):
            gate = Gate(entries, thresholds_of(runner.config))
            tried.trial.verdict, (tried.trial.reason, *_) = gate.decide()
        return tried.trial.verdict != "inconclusive"

    for batch in batches(sorted(cases, key=lambda case: not case.must_pass), _FIRST_BATCH):
        pairs = await runner.replay(batch, variants, silent=True)
        await runner.grade(pairs, settled, silent=True)
        tried.pairs += pairs
        settled()
        if _conclude(runner, tried, entries) or runner.session.stopped:
            break
    if tried.trial.replayed:
        risk = risk_per_side(runner.config.gate.confidence or DEFAULT_LEVEL)
        tried.trial.interval = interval(units_of([entries[p.case.id] for p in tried.pairs]), risk)
    return tried


def _conclude(runner: Runner, tried: Tried, entries: Tally) -> bool:
    """Bring the trial's figures up to date, and say whether more cases would be of any use."""
    trial, thresholds = tried.trial, thresholds_of(runner.config)
    seen = [entries[pair.case.id] for pair in tried.pairs]
    trial.replayed = sum(entry.candidate.status != "not-made" for entry in seen)
    trial.pass_rate = estimated_rate(seen, "candidate")
    trial.baseline_pass_rate = estimated_rate(seen, "baseline")
    trial.cost_per_call_usd = cost_per_call(seen, "candidate")
    trial.baseline_cost_per_call_usd = cost_per_call(seen, "baseline")
    latencies = (e.candidate.latency_ms and e.candidate.latency_ms / e.recorded_calls for e in seen)
    trial.latency_p95_ms = percentile(latencies, 95)
    if trial.verdict == "fail":
        return True
    done = trial.verdict == "pass" or len(seen) == len(entries.cases)
    if not done and len(seen) < _ENOUGH_TO_MEASURE:
        return False
    if why := obstacle(trial, runner.config.plan.max_latency_ms):
        trial.verdict, trial.reason = "pass" if trial.verdict == "pass" else "skipped", why
        return True
    undecided = [entry for entry in seen if not is_decided(entry)]
    if trial.verdict == "inconclusive" and undecided:
        entry = undecided[0]
        result = entry.baseline if entry.candidate.decided and entry.baseline else entry.candidate
        cause = runner.session.stopped or f"One {result.verdict}: {_cause(result.verdict)}."
        trial.reason = f"Of {counted(len(seen), 'case')}, {len(undecided):,} are undecided. {cause}"
    # Undecided cases count against it, so with many of them no sample could pass it.
    return done or len(undecided) > max(2 * thresholds.max_regression * len(seen), 2)


def _cause(verdict: str) -> str:
    return {
        "needs-review": "its answer is open, and there is no fit judge",
        "error": "the call failed",
    }.get(verdict, "it could not be scored")
