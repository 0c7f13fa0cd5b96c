"""Messages, tool calls and tools in OpenAI chat shape, whatever shape they arrived in."""

from swapgate_core.chat.normalize import to_messages, to_tools
from swapgate_core.chat.shape import Message, Tool, ToolCall, text_of, tool_call

__all__ = ["Message", "Tool", "ToolCall", "text_of", "to_messages", "to_tools", "tool_call"]
