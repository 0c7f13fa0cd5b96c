"""One conversation and one reply, as each API writes them."""

PNG, PDF = "iVBORw0KGgo=", "JVBERi0xLjQ="
PNG_URL, PDF_URL = f"data:image/png;base64,{PNG}", f"data:application/pdf;base64,{PDF}"
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
DEGREES = {"type": "object", "properties": {"degrees": {"type": "integer", "minimum": -90}}}
CACHED = {"cache_control": {"type": "ephemeral"}}
OSLO, ARGUMENTS = '{"city":"Oslo"}', '{"city":"Lima"}'
ONLY_WEATHER = [{"type": "function", "function": {"name": "weather"}}]

# fmt: off
RECORDED = {
    "chat": {
        "model": "m", "max_tokens": 2000, "temperature": 1.5, "n": 3, "seed": 7,
        "reasoning_effort": "low", "service_tier": "flex", "stop": ["\n\n", "END"],
        "parallel_tool_calls": False,
        "messages": [
            {"role": "developer", "content": "Be brief."},
            {"role": "user", "content": [
                {"type": "text", "text": "Weather here?"},
                {"type": "image_url", "image_url": {"url": PNG_URL}},
                {"type": "file", "file": {"file_data": PDF_URL, "filename": "map (1).pdf"}},
            ]},
            {"role": "assistant", "content": None, "tool_calls": [
                {"id": f"functions.weather:{n}", "type": "function",
                 "function": {"name": "weather", "arguments": OSLO}} for n in range(2)
            ]},
            {"role": "tool", "tool_call_id": "functions.weather:0", "content": "2 C"},
            {"role": "tool", "tool_call_id": "functions.weather:1", "content": ""},
        ],
        "tools": [{"type": "function", "function": {"name": "weather", "parameters": CITY}}],
        "tool_choice": {
            "type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": ONLY_WEATHER},
        },
        "response_format": {"type": "json_schema", "json_schema": {"name": "r", "schema": DEGREES}},
    },
    "responses": {
        "model": "m", "max_output_tokens": 2000, "instructions": "Be brief.",
        "reasoning": {"effort": "minimal", "mode": "pro"},
        "input": [
            {"role": "user", "content": [
                {"type": "input_text", "text": "Weather here?"},
                {"type": "input_image", "image_url": PNG_URL, "detail": "low"},
                {"type": "input_file", "file_data": PDF_URL, "filename": "map.pdf"},
            ]},
            {"type": "function_call", "call_id": "c" * 64, "name": "weather", "arguments": OSLO},
            {"type": "function_call_output", "call_id": "c" * 64, "output": "2 C"},
            {"role": "developer", "content": "Use whole numbers."},
        ],
        "tools": [{"type": "function", "name": "weather", "parameters": CITY, "strict": False}],
        "tool_choice": {"type": "function", "name": "weather"},
        "text": {
            "format": {"type": "json_schema", "name": "r", "schema": DEGREES}, "verbosity": "low",
        },
    },
    "anthropic": {
        "model": "m", "max_tokens": 2000, "thinking": {"type": "disabled"}, "speed": "fast",
        "system": [{"type": "text", "text": "Be brief.", **CACHED}],
        "messages": [
            {"role": "user", "content": [
                {"type": "text", "text": "Weather here?"},
                {"type": "image",
                 "source": {"type": "base64", "media_type": "image/png", "data": PNG}},
                {"type": "document",
                 "source": {"type": "base64", "media_type": "application/pdf", "data": PDF}},
            ]},
            {"role": "assistant", "content": [
                {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {"city": "Oslo"}},
            ]},
            {"role": "user", "content": [
                {"type": "tool_result", "tool_use_id": "toolu_1", "content": "2 C", **CACHED},
            ]},
        ],
        "tools": [{"name": "weather", "input_schema": CITY, "strict": True, **CACHED}],
        "tool_choice": {"type": "any", "disable_parallel_tool_use": True},
        "stop_sequences": list("ABCDEF"),
        "output_config": {"format": {"type": "json_schema", "schema": DEGREES}},
    },
    "gemini": {
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "contents": [
            {"role": "user", "parts": [
                {"text": "Weather here?"},
                {"inlineData": {"mimeType": "image/png", "data": PNG}},
                {"inlineData": {"mimeType": "application/pdf", "data": PDF}},
            ]},
            {"role": "model", "parts": [
                {"functionCall": {"name": "met.weather", "args": {"city": "Oslo"}}},
            ]},
            {"role": "user", "parts": [
                {"functionResponse": {"name": "met.weather", "response": {"result": "2 C"}}},
            ]},
        ],
        "tools": [{"functionDeclarations": [{
            "name": "met.weather",
            "parameters": {
                "type": "OBJECT", "properties": {"city": {"type": "STRING", "nullable": True}},
            },
        }]}],
        "toolConfig": {
            "functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["met.weather"]},
        },
        "safetySettings": [{"category": "HARM_CATEGORY_HARASSMENT", "threshold": "BLOCK_NONE"}],
        "generationConfig": {
            "maxOutputTokens": 2000, "topK": 5, "thinkingConfig": {"thinkingBudget": 0},
            "responseMimeType": "application/json",
            "responseSchema": {"type": "OBJECT", "properties": {"degrees": {"type": "INTEGER"}}},
        },
    },
    "converse": {
        "system": [{"text": "Be brief. Give degrees."}, {"cachePoint": {"type": "default"}}],
        "messages": [
            {"role": "user", "content": [
                {"text": "Weather here?"},
                {"image": {"format": "png", "source": {"bytes": PNG}}},
                {"document": {"format": "pdf", "name": "map", "source": {"bytes": PDF}}},
            ]},
            {"role": "assistant", "content": [
                {"toolUse": {"toolUseId": "use.1", "name": "weather", "input": {"city": "Oslo"}}},
            ]},
            {"role": "user", "content": [
                {"toolResult": {"toolUseId": "use.1", "content": [{"json": {"is": "2 C"}}]}},
            ]},
        ],
        "inferenceConfig": {"maxTokens": 2000, "topP": 0.9},
        "toolConfig": {"tools": [{"toolSpec": {"name": "weather", "inputSchema": {"json": CITY}}}]},
        "additionalModelRequestFields": {"thinking": {"type": "enabled", "budget_tokens": 1024}},
    },
}

FUNCTION = {"name": "weather", "arguments": ARGUMENTS}
CHAT = {"id": "1", "created": 1, "model": "served"}
CHAT_USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
CLAUDE_CALL = {"type": "tool_use", "id": "c", "name": "weather", "input": {"city": "Lima"}}
GEMINI_PARTS = [
    {"text": "Hmm", "thought": True}, {"text": "Hi"}, {"text": " there"},
    {"functionCall": {"name": "weather", "args": {"city": "Lima"}}},
]
CONVERSE_BILL = {
    "usage": {"inputTokens": 6, "cacheReadInputTokens": 4, "outputTokens": 5, "totalTokens": 15},
    "metrics": {"latencyMs": 1},
}

REPLIES = {
    "chat": CHAT | {
        "object": "chat.completion", "usage": CHAT_USAGE,
        "choices": [{"index": 0, "finish_reason": "tool_calls", "message": {
            "role": "assistant", "content": "Hi there",
            "tool_calls": [{"id": "c", "type": "function", "function": FUNCTION}],
        }}],
    },
    "responses": {
        "id": "1", "object": "response", "created_at": 1, "model": "served", "status": "completed",
        "parallel_tool_calls": True, "tool_choice": "auto", "tools": [],
        "output": [
            {"type": "reasoning", "id": "r", "summary": [{"type": "summary_text", "text": "Hmm"}]},
            {"type": "message", "id": "m", "role": "assistant", "status": "completed",
             "content": [{"type": "output_text", "text": "Hi there", "annotations": []}]},
            {"type": "function_call", "call_id": "c", **FUNCTION},
        ],
        "usage": {
            "input_tokens": 10, "output_tokens": 5, "total_tokens": 15,
            "input_tokens_details": {"cached_tokens": 4, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 2},
        },
    },
    "anthropic": {
        "id": "1", "type": "message", "role": "assistant", "model": "served",
        "stop_reason": "tool_use",
        "content": [
            {"type": "thinking", "thinking": "Hmm", "signature": "s"},
            {"type": "text", "text": "Hi there"},
            CLAUDE_CALL,
        ],
        "usage": {
            "input_tokens": 5, "cache_read_input_tokens": 4, "cache_creation_input_tokens": 1,
            "output_tokens": 5,
        },
    },
    "gemini": {
        "modelVersion": "served",
        "candidates": [
            {"content": {"role": "model", "parts": GEMINI_PARTS}, "finishReason": "STOP"},
        ],
        "usageMetadata": {
            "promptTokenCount": 10, "candidatesTokenCount": 3, "thoughtsTokenCount": 2,
        },
    },
    "converse": CONVERSE_BILL | {
        "stopReason": "tool_use",
        "output": {"message": {"role": "assistant", "content": [
            {"reasoningContent": {"reasoningText": {"text": "Hmm"}}},
            {"text": "Hi there"},
            {"toolUse": {"toolUseId": "c", "name": "weather", "input": {"city": "Lima"}}},
        ]}},
    },
}


def chunk(finish=None, **delta):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return CHAT | {"object": "chat.completion.chunk", "choices": [choice]}


def claude_block(index, block, *deltas):
    return [
        {"type": "content_block_start", "index": index, "content_block": block},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index},
    ]


TEXTS, PIECES = ("Hi", " there"), (ARGUMENTS[:7], ARGUMENTS[7:])
STREAMS = {
    "chat": [
        chunk(role="assistant", reasoning_content="Hmm"),
        *(chunk(content=text) for text in TEXTS),
        chunk(tool_calls=[{"index": 0, "id": "c", "function": {"name": "weather"}}]),
        *(chunk(tool_calls=[{"index": 0, "function": {"arguments": p}}]) for p in PIECES),
        chunk("tool_calls"),
        chunk() | {"choices": [], "usage": CHAT_USAGE},
    ],
    "responses": [
        *({"type": "response.output_text.delta", "delta": text, "item_id": "m", "logprobs": [],
           "output_index": 1, "content_index": 0, "sequence_number": 0} for text in TEXTS),
        {"type": "response.completed", "response": REPLIES["responses"], "sequence_number": 1},
    ],
    "anthropic": [
        {"type": "message_start",
         "message": REPLIES["anthropic"] | {"content": [], "stop_reason": None}},
        *claude_block(0, {"type": "thinking", "thinking": "", "signature": ""},
                      {"type": "thinking_delta", "thinking": "Hmm"}),
        *claude_block(1, {"type": "text", "text": ""},
                      *({"type": "text_delta", "text": text} for text in TEXTS)),
        *claude_block(2, CLAUDE_CALL | {"input": {}},
                      *({"type": "input_json_delta", "partial_json": p} for p in PIECES)),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"},
         "usage": {"output_tokens": 5, "input_tokens": None}},
        {"type": "message_stop"},
    ],
    "gemini": [
        *({"candidates": [{"content": {"role": "model", "parts": [p]}}]} for p in GEMINI_PARTS),
        REPLIES["gemini"] | {"candidates": [{"finishReason": "STOP"}]},
    ],
    "converse": [
        {"messageStart": {"role": "assistant"}},
        {"contentBlockDelta": {
            "contentBlockIndex": 0, "delta": {"reasoningContent": {"text": "Hmm"}},
        }},
        *({"contentBlockDelta": {"contentBlockIndex": 1, "delta": {"text": t}}} for t in TEXTS),
        {"contentBlockStart": {
            "contentBlockIndex": 2, "start": {"toolUse": {"toolUseId": "c", "name": "weather"}},
        }},
        *({"contentBlockDelta": {"contentBlockIndex": 2, "delta": {"toolUse": {"input": piece}}}}
          for piece in PIECES),
        {"messageStop": {"stopReason": "tool_use"}},
        {"metadata": CONVERSE_BILL},
    ],
}
# fmt: on
