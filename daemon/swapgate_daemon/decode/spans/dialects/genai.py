"""The OpenTelemetry GenAI conventions, current and retired, with messages as one value."""

from swapgate_daemon.decode.shapes import prompt_or_messages, text_or_answers
from swapgate_daemon.decode.spans.dialect import Dialect, Via

_NAMESPACES = (
    "gen_ai openai anthropic aws az azure browser client cloud code container db deployment device "
    "enduser error event exception faas host http k8s log mcp net network os otel peer process rpc "
    "server service session span telemetry thread url user user_agent"
)

DIALECT = Dialect(
    rank=10,
    operation_keys=["gen_ai.operation.name"],
    calls=["chat", "generate_content", "text_completion", "chat_completion", "completions"],
    sources={
        "model": ["gen_ai.request.model"],
        "response_model": ["gen_ai.response.model"],
        "response_id": ["gen_ai.response.id"],
        "provider": ["gen_ai.provider.name", "gen_ai.system"],
        "session_id": ["session.id", "gen_ai.conversation.id"],
        "user_id": ["user.id", "enduser.id", "enduser.pseudo.id", "gen_ai.request.user"],
        "system": ["gen_ai.system_instructions"],
        "messages": [
            "gen_ai.input.messages",
            "gen_ai.request.messages",
            Via("gen_ai.prompt", prompt_or_messages),
        ],
        "tools": ["gen_ai.tool.definitions", "gen_ai.request.tools"],
        "answers": [
            "gen_ai.output.messages",
            "gen_ai.response.choices",
            Via("gen_ai.completion", text_or_answers),
        ],
        "finish_reason": ["gen_ai.response.finish_reasons", "gen_ai.response.finish_reason"],
        "input_tokens": ["gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"],
        "output_tokens": ["gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"],
        "previous_response": [
            "gen_ai.request.previous_response.id",
            "gen_ai.request.previous_response_id",
            "gen_ai.openai.request.previous_response_id",
        ],
        "cached_tokens": [
            "gen_ai.usage.cache_read.input_tokens",
            "gen_ai.usage.cache_read_input_tokens",
            "gen_ai.usage.input_tokens.cached",
            "gen_ai.usage.details.cache_read_tokens",
        ],
        "reasoning_tokens": [
            "gen_ai.usage.reasoning.output_tokens",
            "gen_ai.usage.reasoning_tokens",
            "gen_ai.usage.output_tokens.reasoning",
            "gen_ai.usage.details.reasoning_tokens",
        ],
        "prompt_name": ["gen_ai.prompt.name"],
        "cost": ["gen_ai.usage.cost"],
        "error": ["error.message", "error.type"],
    },
    param_prefixes=["gen_ai.request.", "gen_ai.openai.request.", "openai.request."],
    params={"gen_ai.output.type": "format"},
    namespaces=[f"{namespace}." for namespace in _NAMESPACES.split()],
    tags={
        "gen_ai.prompt.version": "prompt_version",
        "gen_ai.agent.name": "agent",
        "deployment.environment": "environment",
        "deployment.environment.name": "environment",
        "service.version": "service_version",
    },
)
