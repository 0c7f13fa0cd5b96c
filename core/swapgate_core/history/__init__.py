"""Which runs started, and the receipts that they left, in order."""

from swapgate_core.history.ledger import (
    Kind,
    Link,
    Started,
    Verdict,
    chaining,
    new_id,
    read_ledger,
    receipt_path,
    running,
)
from swapgate_core.history.lookup import (
    LIVE_RUNS_HEADER,
    RECEIPTS_ROUTE,
    Latest,
    PastRun,
    UnfinishedRunError,
    latest_receipt,
    names_model,
    past_runs,
    read_receipt,
)

__all__ = [
    "LIVE_RUNS_HEADER",
    "RECEIPTS_ROUTE",
    "Kind",
    "Latest",
    "Link",
    "PastRun",
    "Started",
    "UnfinishedRunError",
    "Verdict",
    "chaining",
    "latest_receipt",
    "names_model",
    "new_id",
    "past_runs",
    "read_ledger",
    "read_receipt",
    "receipt_path",
    "running",
]
