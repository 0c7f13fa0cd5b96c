"""Messages, tools, parameters and replies in OpenAI chat shape, whatever shape they arrived in.

The readers take OpenAI chat and Responses, Anthropic, Gemini, Bedrock Converse, Vercel AI SDK and
GenAI `parts` shapes. They repair small faults and raise InputError for the rest.
"""

from swapgate_core.chat.messages import to_messages
from swapgate_core.chat.params import to_params
from swapgate_core.chat.reply import Reply, to_finish_reason, to_reply
from swapgate_core.chat.shape import Message, Tool, ToolCall, text_of, tool_call
from swapgate_core.chat.tools import to_tools
from swapgate_core.chat.values import as_text

__all__ = [
    "Message",
    "Reply",
    "Tool",
    "ToolCall",
    "as_text",
    "text_of",
    "to_finish_reason",
    "to_messages",
    "to_params",
    "to_reply",
    "to_tools",
    "tool_call",
]
