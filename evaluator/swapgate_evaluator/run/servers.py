"""Signs in a reply that the server did not run what it was asked to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from swapgate_core.config import Config
from swapgate_evaluator.case import Case
from swapgate_evaluator.prompts import prompt_texts
from swapgate_evaluator.replay import Reply
from swapgate_evaluator.replay.models import recorded_price
from swapgate_evaluator.results import Role
from swapgate_evaluator.run.turn import Attempt
from swapgate_evaluator.run.variant import Variant

CUT_PROMPT = (
    "needs a larger context window: the server counted under half of some prompts' tokens, so it "
    "seems to have cut them"
)
_MOST_CHARACTERS_A_TOKEN = 8  # twice what any tokenizer averages
_SMALLEST_WINDOW = (
    512  # tokens; a lower count is not a cut prompt but a server that leaves some out
)


def was_cut(case: Case, reply: Reply) -> bool:
    counted = reply.input_tokens or 0
    if counted < _SMALLEST_WINDOW // 2 or 2 * counted > (case.input_tokens or 2 * counted):
        return False
    return counted * _MOST_CHARACTERS_A_TOKEN < sum(map(len, prompt_texts(case.request)))


def withheld_if_baseline(
    config: Config, variants: Mapping[Role, Variant], attempts: Mapping[Role, Attempt]
) -> Attempt:
    """The candidate's attempt, less its answer if a router had the baseline's model give it."""
    old, new, reply = (
        variants["baseline"].model,
        variants["candidate"].model,
        attempts["candidate"].reply,
    )
    served = reply.served_model
    if not served or new.name in (served, old.name) or reply.answer is None:
        return attempts["candidate"]
    # Some servers give one made-up name whatever they run, so a shared name must be a model's.
    shared = served == attempts["baseline"].reply.served_model and (
        served.startswith(old.name)
        or (old.base_url == new.base_url and recorded_price(served, config) is not None)
    )
    if served != old.name and not shared:
        return attempts["candidate"]
    reason = f"the reply says that {served}, the baseline's model, served it"
    return Attempt(replace(reply, status="withheld", answer=None, error=reason), [])
