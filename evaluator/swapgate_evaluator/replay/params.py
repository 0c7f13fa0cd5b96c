"""Reading request parameters that each provider spells in its own way."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_object, first

Params = dict[str, Any]

CAPS = ("max_completion_tokens", "max_tokens", "max_output_tokens")
_NO_CAP = 10**9  # no model writes so many tokens: the sender meant "unlimited"
_EFFORTS = ((0, "none"), (2048, "low"), (8192, "medium"))  # up to so many tokens of thinking


def cap_in(params: Params) -> int | None:
    for name in CAPS:
        if isinstance(cap := params.get(name), (int, float)) and 1 <= cap < _NO_CAP:
            return int(cap)
    return None


def effort_of(name: str, value: Any) -> str | None:
    """The `reasoning_effort` nearest to another API's setting. None if it implies none."""
    given = as_object(value)
    match name:
        case "thinking":
            setting = 0 if given.get("type") == "disabled" else given.get("budget_tokens")
        case "thinking_config":
            setting = first(given, "thinking_level", "thinking_budget")
        case "reasoning":
            setting = 0 if given.get("enabled") is False else given.get("max_tokens")
        case "chat_template_kwargs":
            setting = first(given, "reasoning_effort", "enable_thinking", "thinking")
        case "enable_thinking" | "think" | "thinking_budget":
            setting = value
        case _:
            return None
    if isinstance(setting, str):
        level = setting.rpartition(".")[2].lower()
        return level if level in ("minimal", "low", "medium", "high", "xhigh") else None
    if setting is True or not isinstance(setting, int) or setting < 0:  # left to the model
        return None
    return next((effort for most, effort in _EFFORTS if setting <= most), "high")
