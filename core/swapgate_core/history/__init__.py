"""Which runs started, and the receipts that they left, in order."""

from swapgate_core.history.latest import (
    LIVE_RUNS_HEADER,
    RECEIPTS_ROUTE,
    Latest,
    Selection,
    UnfinishedRunError,
    latest_receipt,
)
from swapgate_core.history.ledger import (
    Kind,
    Link,
    Started,
    Verdict,
    chaining,
    new_id,
    read_ledger,
    receipt_path,
    remove_receipts,
    running,
)
from swapgate_core.history.lookup import PastRun, names_model, past_runs, prune, read_receipt

__all__ = [
    "LIVE_RUNS_HEADER",
    "RECEIPTS_ROUTE",
    "Kind",
    "Latest",
    "Link",
    "PastRun",
    "Selection",
    "Started",
    "UnfinishedRunError",
    "Verdict",
    "chaining",
    "latest_receipt",
    "names_model",
    "new_id",
    "past_runs",
    "prune",
    "read_ledger",
    "read_receipt",
    "receipt_path",
    "remove_receipts",
    "running",
]
