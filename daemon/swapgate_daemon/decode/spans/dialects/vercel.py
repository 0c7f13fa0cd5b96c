"""The Vercel AI SDK up to version 6. Later ones follow the GenAI conventions."""

from swapgate_daemon.decode.spans.dialect import Dialect

DIALECT = Dialect(
    rank=30,
    operation_keys=["ai.operationId"],
    calls=["dogenerate", "dostream"],
    sources={
        "model": ["ai.model.id"],
        "response_model": ["ai.response.model"],
        "response_id": ["ai.response.id"],
        "provider": ["ai.model.provider"],
        "session_id": ["ai.telemetry.metadata.sessionId", "ai.telemetry.metadata.session_id"],
        "user_id": ["ai.telemetry.metadata.userId", "ai.telemetry.metadata.user_id"],
        "messages": ["ai.prompt.messages"],
        "tools": ["ai.prompt.tools"],
        "output": ["ai.response.text", "ai.response.object"],
        "tool_calls": ["ai.response.toolCalls"],
        "finish_reason": ["ai.response.finishReason"],
        "input_tokens": ["ai.usage.inputTokens", "ai.usage.promptTokens"],
        "output_tokens": ["ai.usage.outputTokens", "ai.usage.completionTokens"],
        "cached_tokens": [
            "ai.usage.inputTokenDetails.cacheReadTokens",
            "ai.usage.cachedInputTokens",
        ],
        "reasoning_tokens": [
            "ai.usage.outputTokenDetails.reasoningTokens",
            "ai.usage.reasoningTokens",
        ],
    },
    namespaces=["ai.", "operation.name", "resource.name"],
    tag_prefixes=["ai.telemetry.metadata."],
    tags={"ai.telemetry.functionId": "function_id"},
    param_prefixes=["ai.settings."],
    params={"ai.prompt.toolChoice": "tool_choice", "ai.schema": "response_schema"},
)
