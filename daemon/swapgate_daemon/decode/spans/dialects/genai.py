"""The OpenTelemetry GenAI conventions, current and retired, with messages as one value."""

from swapgate_daemon.decode.call import prompt_or_messages, text_or_answers
from swapgate_daemon.decode.spans.dialect import Dialect, Via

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
        "cost": ["gen_ai.usage.cost"],
        "error": ["error.message", "error.type"],
    },
    param_prefixes=["gen_ai.request.", "gen_ai.openai.request.", "openai.request."],
    params={"gen_ai.output.type": "format"},
)
