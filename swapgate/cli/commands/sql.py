from __future__ import annotations

import click

from swapgate.cli.common import settings


@click.command()
@click.argument("query")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
)
def command(query: str, form: str) -> None:
    """Query the store with DuckDB SQL.

    The main view is `traces`; `show tables` lists the others. Of several statements, the last
    one's result is shown.
    """
    import duckdb

    from swapgate.cli.rows import PRINTERS
    from swapgate_core.errors import UsageError
    from swapgate_core.store.reader import reading

    try:
        with reading(settings()) as database:
            if not database.extract_statements(query):
                raise UsageError("The query is empty", "An example is: from traces limit 5")
            PRINTERS[form](database.execute(query))
    except duckdb.Error as error:
        raise UsageError(str(error)) from error
