"""Calling models."""

from swapgate_evaluator.replay.models import Model, resolve_model
from swapgate_evaluator.replay.session import Reply, Session

__all__ = ["Model", "Reply", "Session", "resolve_model"]
