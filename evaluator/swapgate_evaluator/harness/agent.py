"""The agent loop: a model, two tools, a turn limit and the task's own budget and time."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile

from swapgate_core.chat import Message, ToolCall
from swapgate_core.config import Config
from swapgate_evaluator.case import Answer, Request
from swapgate_evaluator.catalog.task import TURN_LIMIT, Task
from swapgate_evaluator.harness.workspace import TOOLS, fresh_workspace
from swapgate_evaluator.replay import Model, Reply, Session
from swapgate_evaluator.replay.reply import combined

_SYSTEM: Message = {
    "role": "system",
    "content": "You have an empty folder of your own, and may keep notes and drafts there with "
    "Read and Write. The user sees only your last message, so put the whole answer in it.",
}


async def run_agent(config: Config, session: Session, key: str, model: Model, task: Task) -> Reply:
    """The last message as the output, with every tool call and the cost of every turn.

    Each turn is checkpointed. A resumed task rebuilds its folder by running the stored turns'
    tool calls again, and so arrives at the same requests.
    """
    own = list(takewhile(lambda m: m["role"] in ("system", "developer"), task.request.messages))
    messages = [*own, _SYSTEM, *task.request.messages[len(own) :]]
    turns: list[Reply] = []
    calls: list[ToolCall] = []
    root = config.eval.safe_root or config.data_dir / "work"
    with fresh_workspace(root, key) as workspace:
        for turn in range(1, config.eval.max_turns + 1):
            # Time spent waiting for a slot or for money is not the task's own.
            seconds = _left(task.timeout_s, sum(t.latency_ms or 0 for t in turns) / 1000)
            if seconds == 0:
                return combined(turns, Reply(status="timeout"))
            reply = await session.ask(
                f"{key}/turn{turn}",
                model,
                Request(list(messages), TOOLS, task.request.params),
                limit_usd=_left(task.budget_usd, sum(t.cost_usd or 0 for t in turns)),
                timeout_s=seconds,
                case=task,
            )
            turns.append(reply)
            if (answer := reply.answer) is None:
                return combined(turns, reply)
            if not answer.tool_calls:
                return combined(turns, replace(reply, answer=replace(answer, tool_calls=calls)))
            made = [
                call | {"id": call.get("id") or f"call_{turn}_{place}"}
                for place, call in enumerate(answer.tool_calls)
            ]
            calls += made
            messages.append(
                {"role": "assistant", "content": answer.output or None, "tool_calls": made}
            )
            messages += [
                {"role": "tool", "tool_call_id": call["id"], "content": workspace.run(call)}
                for call in made
            ]
    return combined(turns, Reply(answer=Answer("", calls, TURN_LIMIT)))


def _left(limit: float | None, used: float) -> float | None:
    return None if limit is None else max(limit - used, 0)
