from __future__ import annotations

from typing import TYPE_CHECKING

import click

from swapgate.cli.common import confirmed, settings
from swapgate.cli.output import say
from swapgate_core.errors import UsageError

if TYPE_CHECKING:
    from swapgate_core.store.repair import Damage


@click.command()
@click.option("--yes", is_flag=True, help="Repair without asking.")
def command(yes: bool) -> None:
    """Rebuild a damaged store from what is left, and say what was lost.

    Stop the collector first. Files that cannot be read are moved aside, not deleted.
    """
    from swapgate_core.store.repair import repair

    def confirm(damage: Damage) -> bool:
        for problem in damage.problems:
            say(problem)
        return yes or confirmed("Rebuild the store from what is left?")

    data = settings().data
    if not (damage := repair(data, confirm)):
        raise UsageError("Nothing was changed", "Restore the files from a backup, or add --yes.")
    if not damage.problems:
        say(f"Nothing is damaged. The store holds {damage.kept} records.")
        return
    say(f"Repaired. The store holds {damage.kept} records.")
    if damage.lost:
        say(f"{damage.lost} were lost with their segments. They can be sent or imported again.")
    if damage.unusable:
        say(f"The files that could not be read are in {data.damaged}.")
