"""Calling models: under a budget, with a checkpoint, and with nothing private written down."""

from swapgate_evaluator.replay.models import Model, resolve_model
from swapgate_evaluator.replay.reply import Reply, Status
from swapgate_evaluator.replay.run import RunOptions, open_session
from swapgate_evaluator.replay.session import Session
from swapgate_evaluator.replay.wire import WireRequest, wire_request

__all__ = [
    "Model",
    "Reply",
    "RunOptions",
    "Session",
    "Status",
    "WireRequest",
    "open_session",
    "resolve_model",
    "wire_request",
]
