"""The actions of the screen that edits and approves a suite."""

from __future__ import annotations

import collections
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from swapgate_core.errors import SuiteError, UsageError
from swapgate_core.escape import one_line
from swapgate_evaluator.checks import CHECKS
from swapgate_evaluator.review import edits
from swapgate_evaluator.review.document import Document
from swapgate_evaluator.review.shown import View
from swapgate_evaluator.review.suite_view import Cursor, check_view, concerns, suite_view
from swapgate_evaluator.suite.files import ChangedError
from swapgate_evaluator.suite.model import Approval, ClusterEntry, SuiteFile

MAX_UNDO = 1000


class Place(BaseModel):
    """Things are named by position, which holds only in the revision that the page shows."""

    revision: int
    cluster: int
    cursor: Cursor = Field(default_factory=Cursor)


class SuiteEditor:
    """Hold `lock` while an action runs."""

    def __init__(self, path: Path) -> None:
        self.document = Document(path)
        self.lock = threading.Lock()
        self.approval: Approval | None = None
        self.copies: list[Path] = []
        """Files that hold edits made while the suite changed on disk."""
        self._revision = 0
        self._past = collections.deque[tuple[SuiteFile, Cursor, str]](maxlen=MAX_UNDO)

    def actions(self) -> list[Callable[..., object]]:
        return [
            *(self.view, self.status, self.kinds, self.try_check, self.concerns),
            *(self.put_check, self.drop, self.toggle_must_pass, self.put_rubric, self.undo),
            *(self.save, self.reload, self.restore, self.approve),
        ]

    def close(self) -> None:
        self.document.save()
        self.copies += filter(None, [self.document.copy])

    def view(self, cursor: Cursor) -> View:
        return suite_view(self.document.suite, cursor) | {"status": self.status()}

    def status(self) -> View:
        document = self.document
        if changed := document.changed_on_disk():
            document.try_saving()  # which now makes a copy of the edits
        return {
            "revision": self._revision,
            "path": str(document.path),
            "unsaved": document.unsaved,
            "save_error": document.save_error,
            "changed_on_disk": bool(document.copy) or changed,
            "deleted": not document.path.exists(),
            "copy": document.copy and str(document.copy),
            "approved_by": document.approved_by,
            "can_undo": bool(self._past),
        }

    def kinds(self) -> View:
        """The schema of each kind of check, from which the page builds its form."""
        return {name: kind.model_json_schema() for name, kind in CHECKS.items()}

    def try_check(self, place: Place, fields: dict[str, Any]) -> View:
        """What a check would say and do, with nothing changed."""
        check, cluster = edits.read_check(fields), self._cluster(place)
        [measured] = edits.with_checks(self.document.suite, cluster, [check]).checks
        return check_view(measured, [cluster.case(entry) for entry in cluster.cases])

    def concerns(self) -> list[str]:
        """What a person should know before approving."""
        return concerns(self.document.suite)

    def put_check(self, place: Place, fields: dict[str, Any], index: int | None = None) -> View:
        check, cluster = edits.read_check(fields), self._cluster(place)
        old = cluster.checks
        checks = [*old, check] if index is None else edits.spliced(old, index, check)
        edited = edits.with_checks(self.document.suite, cluster, checks)
        verb = "Added" if index is None else "Changed"
        return self._commit(place, f"{verb} a check: {check.describe()}", edited)

    def drop(self, place: Place, what: Literal["cluster", "case", "check"], index: int = 0) -> View:
        suite, cluster = self.document.suite, self._cluster(place)
        if what == "cluster":
            return self._commit(place, f"Dropped the cluster “{one_line(cluster.name, 60)}”.")
        if what == "case":
            edited = edits.without_case(suite, cluster, index)
            return self._commit(place, f"Dropped case {index + 1}.", edited)
        edited = edits.with_checks(suite, cluster, edits.spliced(cluster.checks, index))
        return self._commit(place, f"Dropped a check: {cluster.checks[index].describe()}", edited)

    def toggle_must_pass(self, place: Place, index: int | None = None) -> View:
        """Of one case, or of the whole cluster."""
        cluster = self._cluster(place)
        if index is None:
            edited = edits.with_cluster_toggled(cluster)
            what, marked = "the cluster", edited.must_pass
        else:
            edited = edits.with_case_toggled(cluster, index)
            what, marked = f"case {index + 1}", edited.cases[index].must_pass
        said = f"Marked {what} must-pass." if marked else f"Took the must-pass mark off {what}."
        return self._commit(place, said, edited)

    def put_rubric(self, place: Place, text: str) -> View:
        edited = self._cluster(place).model_copy(update={"rubric": text.strip() or None})
        return self._commit(place, "Changed the rubric.", edited)

    def undo(self, revision: int) -> View:
        self._check_current(revision)
        if not self._past:
            raise UsageError("There is nothing to undo.")
        suite, cursor, said = self._past.pop()
        return self._show(suite, cursor, f"Undone: {said}") | {"cursor": cursor.model_dump()}

    def save(self) -> View:
        self.document.save()
        return self.status()

    def reload(self, cursor: Cursor) -> View:
        copy = self.reopen()
        kept = f" Your edits are in {copy}." if copy else ""
        return self.view(cursor) | {"said": f"Loaded the file as it is on disk.{kept}"}

    def reopen(self) -> Path | None:
        """Read the file again, and return the copy that holds the edits if one was needed."""
        self.document.save()
        fresh = Document(self.document.path)
        self.close()
        copy, self.document = self.document.copy, fresh
        self._past.clear()
        self._revision += 1
        return copy

    def restore(self, cursor: Cursor) -> View:
        self.document.restore()
        return self.view(cursor) | {"said": f"Wrote {self.document.path} again."}

    def replace(self, suite: SuiteFile, said: str, cursor: Cursor | None = None) -> View:
        """Make `suite` the next revision. It needs a new approval."""
        self._check_current(self._revision)
        cursor = cursor or Cursor()
        self._past.append((self.document.suite, cursor, said))
        return self._show(suite.model_copy(update={"approval": None}), cursor, said)

    def approve(self, revision: int, by: str) -> View:
        self._check_current(revision)
        if not by.strip():
            raise UsageError("An approval needs the approver's name.")
        for cluster in self.document.suite.clusters:
            for number, entry in enumerate(cluster.cases, 1):
                if not cluster.case(entry).checks:
                    raise SuiteError(
                        f"No check applies to case {number} of “{one_line(cluster.name, 60)}”",
                        "Add one, or drop the case.",
                    )
        self.approval = self.document.approve(by)
        self._past.clear()
        self._revision += 1
        return self.approval.model_dump()

    def _check_current(self, revision: int) -> None:
        if revision != self._revision:
            raise SuiteError("The suite was changed in another tab", "Look again, then repeat it.")
        if self.status()["changed_on_disk"]:
            raise ChangedError(self.document.path)

    def _cluster(self, place: Place) -> ClusterEntry:
        self._check_current(place.revision)
        return edits.item_at(self.document.suite.clusters, place.cluster)

    def _commit(self, place: Place, said: str, *replacement: ClusterEntry) -> View:
        suite = self.document.suite
        clusters = edits.spliced(suite.clusters, place.cluster, *replacement)
        return self.replace(suite.model_copy(update={"clusters": clusters}), said, place.cursor)

    def _show(self, suite: SuiteFile, cursor: Cursor, said: str) -> View:
        self.document.replace(suite)
        self._revision += 1
        return self.view(cursor) | {"said": said}
