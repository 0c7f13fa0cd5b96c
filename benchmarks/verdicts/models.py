"""Simulated models of known quality, which also act as judges of known ability."""

from __future__ import annotations

import json
import random
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from starlette.requests import Request
from starlette.responses import JSONResponse

from benchmarks.verdicts.applications import Application, Facts, Reply

Ability = Literal["able", "lenient", "absent"]

JUDGE_ACCURACY = 0.9
_HARD_SHARE, _HARD_ERRORS = 0.08, 0.6  # every model errs on the same hard requests


class Model(NamedTuple):
    style: int
    errors: float  # on the requests that are not hard


MODELS = {
    "production": Model(0, 0.01),
    "baseline": Model(0, 0.01),
    "good-alike": Model(0, 0.01),
    "good-reworded": Model(1, 0.01),
    "worse-alike": Model(0, 0.15),
    "worse-reworded": Model(1, 0.15),
}


class Provider:
    """Answers one application's requests under each model's name, and grades answers."""

    def __init__(self, application: Application, cases: int, seed: str) -> None:
        self.ability: Ability = "able"
        self.calls = Counter[str]()
        self._application, self._seed = application, seed
        rng = random.Random(seed)
        drawn = (Facts.draw(4000 + number, rng) for number in range(cases))
        self._facts = {application.question(facts): facts for facts in drawn}

    def traffic(self) -> Iterator[dict[str, Any]]:
        """Production's calls, as LiteLLM logs them."""
        system = {"role": "system", "content": self._application.instructions}
        for number, question in enumerate(self._facts):
            yield {
                "id": str(number),
                "call_type": "acompletion",
                "status": "success",
                "model": "production",
                "startTime": 1_767_225_600 + number,
                "endTime": 1_767_225_601 + number,
                "messages": [system, {"role": "user", "content": question}],
                "model_parameters": {"tools": self._application.tools},
                "response": _completion("production", self._answer("production", question)),
            }

    def true_drop(self, name: str) -> float:
        """By how many points the model's share of right answers is below the baseline's."""
        gap = sum(
            (self._answer("baseline", question) in right) - (self._answer(name, question) in right)
            for question, facts in self._facts.items()
            for right in [self._application.answers(facts)]
        )
        return 100 * gap / len(self._facts)

    async def complete(self, request: Request) -> JSONResponse:
        body = await request.json()
        model, text = body["model"], body["messages"][-1]["content"]
        if text in self._facts:
            self.calls["answer"] += 1
            return JSONResponse(_completion(model, self._answer(model, text)))
        self.calls["grading"] += 1
        if self.ability == "absent":
            return JSONResponse({"error": {"message": "This model does not grade."}}, 400)
        passes = self.ability == "lenient" or self._grade(json.loads(text))
        return JSONResponse(_completion(model, "PASS: right" if passes else "FAIL: wrong"))

    def _answer(self, name: str, question: str) -> Reply:
        model, facts = MODELS[name], self._facts[question]
        is_hard = random.Random(f"{self._seed} {question}").random() < _HARD_SHARE
        rng = random.Random(f"{self._seed} {question} {name}")
        is_wrong = rng.random() < (_HARD_ERRORS if is_hard else model.errors)
        return self._application.answers(facts.mistaken(rng) if is_wrong else facts)[model.style]

    def _grade(self, material: dict[str, Any]) -> bool:
        question, answer = material["conversation"][-1]["text"], material["answer"]
        given = (answer.get("tool_calls") or [answer["text"]])[0]
        right = self._application.answers(self._facts[question])
        truth = given in [reply if isinstance(reply, str) else reply["function"] for reply in right]
        return truth == (random.Random(f"{question} {given}").random() < JUDGE_ACCURACY)


def _completion(model: str, reply: Reply) -> dict[str, Any]:
    said = {"content": reply} if isinstance(reply, str) else {"tool_calls": [reply]}
    return {
        "model": model,
        "choices": [{"message": {"role": "assistant", **said}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 60, "completion_tokens": 30},
    }
