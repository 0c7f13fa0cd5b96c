"""Oracles decide an answer by running it. Only the config can name one, never a suite."""

from __future__ import annotations

import logging

from swapgate_core.config import Config
from swapgate_core.config.oracles import OracleConfig
from swapgate_core.errors import UsageError
from swapgate_evaluator.case import Suite
from swapgate_evaluator.checks.base import recorded_text
from swapgate_evaluator.checks.reading.code import query_in
from swapgate_evaluator.oracles.base import Oracle, Outcome
from swapgate_evaluator.oracles.command import CommandOracle
from swapgate_evaluator.oracles.sql import SqlOracle

__all__ = ["Oracle", "Outcome", "load_oracles"]

log = logging.getLogger(__name__)


def load_oracles(config: Config, suite: Suite) -> dict[str, Oracle]:
    """The oracle of each template that has one. Raises UsageError before anything is spent."""
    chosen: dict[str, Oracle] = {}
    named: set[str] = set()
    # An oracle that names a template goes before one that takes whatever it can decide.
    for name, settings in sorted(config.oracles.items(), key=lambda item: not item[1].templates):
        templates = _templates(settings, suite) - (set() if settings.templates else named)
        if not templates:
            # Not an error: one config may serve several suites.
            log.warning("The oracle %s matches no template of the suite %s", name, suite.name)
            continue
        if shared := sorted(templates & chosen.keys()):
            raise UsageError(
                f"The oracles {chosen[shared[0]].name} and {name} both decide {shared[0]}",
                "List each template under `templates` of only one.",
            )
        oracle: Oracle = (
            SqlOracle(name, settings.database, settings.time_limit)
            if settings.database
            else CommandOracle(name, settings)
        )
        chosen |= dict.fromkeys(templates, oracle)
        named |= templates if settings.templates else set()
    return chosen


def _templates(settings: OracleConfig, suite: Suite) -> set[str]:
    if wanted := {name.casefold() for name in settings.templates}:
        return {
            key
            for key, template in suite.templates.items()
            if wanted & {key.casefold(), template.name.casefold()}
        }
    if settings.database:
        return {case.template for case in suite.cases if query_in(recorded_text(case))}
    return set(suite.templates)
