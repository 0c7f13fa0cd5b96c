"""What LiteLLM's two OpenTelemetry callbacks add to the GenAI conventions."""

from swapgate_daemon.decode.faults import LITELLM_CALLS
from swapgate_daemon.decode.spans.dialect import Dialect
from swapgate_daemon.decode.tags import LITELLM_TAGS

DIALECT = Dialect(
    rank=30,
    calls=LITELLM_CALLS,
    sources={
        "session_id": ["litellm.session_id"],
        "user_id": ["litellm.end_user.id", "metadata.user_api_key_end_user_id"],
        "tools": ["gen_ai.tool.N"],
        # Here N counts the tool calls of one answer, not answers.
        "tool_calls": ["gen_ai.completion.N.function_call"],
        "cost": ["gen_ai.cost.total_cost", "litellm.cost.total"],
    },
    namespaces=["litellm.", "metadata.", "hidden_params"],
    tags={
        f"{prefix}{key}": name
        for key, name in LITELLM_TAGS.items()
        for prefix in ("metadata.", "litellm.metadata.")
    }
    | {"litellm.team.alias": "team", "litellm.team.id": "team_id"},
)
