"""Carries the store's retention over to the evaluator's files, which the daemon cannot import."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from swapgate_core.config import Config


def expire_copies(config: Config) -> None:
    """The working folder is not searched: a collector's may hold gigabytes of logs."""
    if config.store.retention:
        from swapgate_evaluator.erasure.expiry import apply_retention

        apply_retention(config, search_here=False)
