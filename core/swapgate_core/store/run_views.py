"""The `runs` and `results` views. They read the receipts folder only when they are queried."""

from __future__ import annotations

import glob
import json
from typing import TYPE_CHECKING

from swapgate_core.datadir import DataDir
from swapgate_core.history.ledger import VERSION, ledger_path
from swapgate_core.store.schema import quote

if TYPE_CHECKING:
    import duckdb


def _columns(text: str, **typed: object) -> dict[str, object]:
    return dict.fromkeys(text.split(), "varchar") | typed


_LEDGER = {
    "runs": [_columns("id kind suite candidate", started_at="timestamp")],
    "receipts": [
        _columns(
            "id run_id content_hash verdict suite_hash baseline reviewed_by",
            finished_at="timestamp",
            baseline_pass_rate="double",
            candidate_pass_rate="double",
            cases="bigint",
            spend_usd="double",
        )
    ],
}
_RESULT = _columns(
    "verdict status output",
    score="double",
    reasons=["varchar"],
    tool_calls="json",
    latency_ms="double",
    cost_usd="double",
)
_CASE = _columns(
    "id template cluster prompt decided_by",
    must_pass="boolean",
    baseline=_RESULT,
    candidate=_RESULT,
)
_RECEIPT = _columns("id", cases=[_CASE])


def create_views(database: duckdb.DuckDBPyConnection, data: DataDir) -> None:
    """One row per run, finished or not, and one per case of each run's newest receipt."""
    ledger = quote(glob.escape(str(ledger_path(data))))
    receipts = quote(glob.escape(str(data.receipts)) + "/*Z-*.json")
    answers = ", ".join(
        f"c.{side}.{name} as {side}_{name}"
        for side in ("baseline", "candidate")
        for name in _RESULT
    )
    database.execute(f"""
        create view runs as
        with ledger as (
            select if((content->>'version')::int > {VERSION},
                      error('The history of runs has a newer format. Upgrade swapgate.'),
                      from_json(content, {quote(json.dumps(_LEDGER))})) as ledger
            from read_text({ledger})
        ), started as (
            select unnest(ledger.runs, recursive := true) from ledger
        ), chain as (
            select unnest(ledger.receipts, recursive := true),
                   generate_subscripts(ledger.receipts, 1) as sequence
            from ledger
        ), newest as (
            select distinct on (run_id) * from chain order by sequence desc
        )
        select started.*, newest.* exclude (id, run_id), newest.id as receipt_id
        from started left join newest on newest.run_id = started.id;

        create view results as
        with receipts as (
            select from_json(content, {quote(json.dumps(_RECEIPT))}) as receipt
            from read_text({receipts})
        ), cases as (
            select receipt.id as receipt_id, unnest(receipt.cases) as c from receipts
        )
        select runs.id as run_id, runs.suite, runs.finished_at, c.id as case_id, c.template,
               c.cluster, c.must_pass, c.prompt, {answers}, c.decided_by
        from cases join runs using (receipt_id)
    """)
