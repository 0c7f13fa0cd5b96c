"""Other packages' judges and backends, found by entry point."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.metadata import entry_points
from typing import TypeVar

from swapgate_core.errors import UsageError
from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.judge.base import Judge, Ruling
from swapgate_evaluator.replay import Session

Kind = TypeVar("Kind")


def load_plugin(group: str, name: str, base: type[Kind], built_in: Iterable[str]) -> type[Kind]:
    """The subclass of `base` that is registered as `name`."""
    entries = entry_points(group=group)
    if name not in entries.names:
        raise UsageError(
            f"There is no {base.__name__.lower()} named {name}",
            f"Use one of {', '.join(sorted({*built_in, *entries.names}))}, "
            f"or install a package that registers it under {group}.",
        )
    try:
        plugin = entries[name].load()
    except Exception as error:
        raise UsageError(
            f"The plug-in {name} cannot be loaded: {error!r}", "Repair or reinstall its package."
        ) from error
    if not (isinstance(plugin, type) and issubclass(plugin, base)):
        raise UsageError(
            f"The plug-in {name} is not a subclass of {base.__module__}.{base.__name__}",
            f"Point its entry under {group} at one.",
        )
    return plugin


class Guarded(Judge):
    """A plug-in's fault costs one ruling, not a run that has been paid for."""

    decides_tasks_alone = True

    def __init__(self, name: str, plugin: Judge) -> None:
        self.name, self.model, self._plugin = name, plugin.model, plugin

    async def rule(self, case: Case, answer: Answer, session: Session) -> Ruling:
        try:
            ruling = await self._plugin.rule(case, answer, session)
            if not isinstance(ruling, Ruling):
                raise TypeError(f"rule() returned a {type(ruling).__name__}, not a Ruling")
        except Exception as error:
            return Ruling.crashed(self.name, error)
        return ruling
