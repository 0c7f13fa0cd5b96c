"""Checking a receipt. The steps are numbered as in docs/receipts.md and `sdk/src/verify.ts`.

1. Parse strictly.    2. Know the version.    3. Recompute the hash.    4. Find both signatures.
5. Check those that we hold a key for.    6. Read the fields.    7. Recompute the pass rates.
8. Recompute the verdict.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn, get_args

from pydantic import ValidationError

from swapgate_core import history
from swapgate_core.config import Config
from swapgate_core.datadir import DataDir
from swapgate_core.errors import InvalidReceiptError, NotFoundError, describe_invalid
from swapgate_evaluator.canonical import content_hash
from swapgate_evaluator.case import Suite
from swapgate_evaluator.gate import Decision, decide, pass_rate
from swapgate_evaluator.gate.routes import choose_routes, wrong_trial
from swapgate_evaluator.gate.tally import results_of
from swapgate_evaluator.receipt.keys import Key, trusted_keys
from swapgate_evaluator.receipt.model import VERSION, Receipt, Role, Scheme, Signature, Thresholds
from swapgate_evaluator.receipt.text import is_intact, signed_part

_HEX = re.compile("(?:[0-9a-f]{2}){1,64}")


class RefusedError(InvalidReceiptError):
    def __init__(self, step: int, reason: str) -> None:
        super().__init__(f"The receipt is invalid: {reason} (step {step}).")
        self.step, self.reason = step, reason


def verify_file(
    config: Config, path: Path, key: Path | None = None, public_key: Path | None = None
) -> Receipt:
    """Verify with the keys that are named, or else with the data folder's."""
    return verify(path.read_bytes(), trusted_keys(config.data, key, public_key))


def verify(text: bytes, keys: Sequence[Key]) -> Receipt:
    """Return the receipt if every step holds under every one of `keys`, or raise."""
    content = _parse(text)
    _check_signatures(content.get("signatures"), _checked_hash(content), keys)
    return _checked_fields(content)


def read_intact(path: Path) -> Receipt:
    """Every step but the signatures, for where there is no key: it is whole, whoever wrote it."""
    content = _parse(path.read_bytes())
    _checked_hash(content)
    return _checked_fields(content)


def decided(receipt: Receipt, thresholds: Thresholds) -> Decision:
    """What its cases give under these thresholds, by the rule of its version."""
    findings: dict[str, Any] = {"plan": receipt.plan, "watch": receipt.watch}
    templates, version = receipt.traffic(), receipt.version
    return decide(receipt.cases, thresholds, receipt.kind, templates, version=version, **findings)


def check_suite(receipt: Receipt, suite: Suite) -> None:
    """Step 9: the receipt is of this suite as it stands, and of all its cases."""
    if receipt.suite.hash != suite.hash:
        raise RefusedError(9, f"it is not of the suite {suite.name!r} as that now stands")
    if receipt.kind == "watch":  # whose cases are live calls
        return
    only = receipt.suite.only
    due = (case for case in suite.cases if not only or case.template in only)
    wanted = Counter((case.id, case.template, case.must_pass) for case in due)
    ran = Counter((case.id, case.template, case.must_pass) for case in receipt.cases)
    # A run that changes prompts and not the model replays only the cases that have them.
    same_model = receipt.baseline and receipt.baseline.model == receipt.candidate.model
    missing = wanted - ran and not (same_model and receipt.candidate.prompts)
    if missing or (ran - wanted).total() > suite.erased:
        raise RefusedError(9, f"its cases are not those of the suite {suite.name!r}")


def check_chain(receipt: Receipt, data: DataDir, keys: Sequence[Key]) -> None:
    """Step 10: every receipt before this one is in the data folder, unchanged, or was removed
    by swapgate itself."""
    chain = history.read_ledger(data).receipts
    places = {link.content_hash: place for place, link in enumerate(chain)}
    wanted, number = receipt.previous, receipt.sequence - 1
    while wanted:
        place = places.get(wanted)
        if place is not None and chain[place].removed:
            wanted, number = chain[place - 1].content_hash if place else None, number - 1
            continue
        if place is None or not (path := history.receipt_path(data, chain[place].id)).exists():
            raise RefusedError(10, f"receipt {number} of its chain is missing")
        try:
            earlier = verify(path.read_bytes(), keys)
        except RefusedError as error:
            raise RefusedError(10, f"{path}, earlier in its chain, does not verify") from error
        if (earlier.content_hash, earlier.sequence) != (wanted, number):
            raise RefusedError(10, f"{path}, earlier in its chain, has been replaced")
        wanted, number = earlier.previous, number - 1


def _parse(text: bytes) -> dict[str, Any]:
    try:
        content = json.loads(
            text.decode("utf-8-sig"),
            object_pairs_hook=_unique,
            parse_float=_number,
            parse_int=_number,
            parse_constant=_no_constant,
        )
    except (ValueError, RecursionError) as error:
        raise RefusedError(1, f"it is not JSON in UTF-8: {error}") from error
    if not isinstance(content, dict):
        raise RefusedError(1, "it is not a JSON object")
    if (version := content.get("version")) not in (1, VERSION) or version is True:
        reason = f"it has version {version!r:.20}, and this swapgate reads 1 and {VERSION}"
        raise RefusedError(2, reason)
    return content


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise RefusedError(1, f"it has the duplicate key {key!r:.60}")
    return members


def _number(text: str) -> float:
    """Spellings of one double, such as `1.0` and `1`, hash alike, so they must read alike."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


def _checked_hash(content: dict[str, Any]) -> str:
    cases = content.get("cases") if content["version"] > 1 else None
    try:
        actual = content_hash(signed_part(content))
        intact = not isinstance(cases, list) or all(map(is_intact, cases))
    except (ValueError, RecursionError) as error:
        raise RefusedError(3, f"it has no canonical form, as {error}") from error
    if actual != content.get("content_hash") or not intact:
        raise RefusedError(3, "its content has been changed since it was hashed")
    return actual


def _check_signatures(listed: Any, digest: str, keys: Sequence[Key]) -> None:
    try:
        signatures = [Signature.model_validate(entry) for entry in listed or []]
    except (ValidationError, TypeError) as error:
        raise RefusedError(4, "a signature is malformed or of an unknown scheme") from error
    for scheme in get_args(Scheme):
        if (count := sum(signature.scheme == scheme for signature in signatures)) != 1:
            fault = "is repeated" if count else "has been stripped"
            raise RefusedError(4, f"its {scheme} signature {fault}")
    if not all(_HEX.fullmatch(signature.value) for signature in signatures):
        raise RefusedError(4, "a signature is not in lower-case hex")
    if not keys:
        raise NotFoundError("There is no key to verify with")
    for key in keys:
        [signature] = (s for s in signatures if s.scheme == key.scheme)
        if signature.key_id != key.id:
            raise RefusedError(5, f"it is not signed with the {key.scheme} key {key.id}")
        if not key.accepts(digest.encode(), bytes.fromhex(signature.value)):
            raise RefusedError(5, f"its {key.scheme} signature does not match its content")


def _checked_fields(content: dict[str, Any]) -> Receipt:
    try:
        receipt = Receipt.model_validate(content, strict=True)
    except ValidationError as error:
        raise RefusedError(6, describe_invalid(error)) from error
    role: Role
    for role in get_args(Role):
        results, side = results_of(receipt.cases, role), getattr(receipt, role)
        if side.pass_rate != float(pass_rate(results)) if side else results:
            raise RefusedError(7, f"the {role}'s pass rate does not follow from the cases")
    plan = receipt.plan
    if plan and (trial := wrong_trial(receipt.cases, receipt.thresholds, plan)):
        which = f"{trial.model} for {trial.template}"
        raise RefusedError(8, f"the verdict on {which} does not follow from the cases")
    if receipt.routes != (choose_routes(receipt.cases, plan) if plan else []):
        raise RefusedError(8, "its routes do not follow from its trials")
    verdict = decided(receipt, receipt.thresholds).verdict
    if verdict != receipt.verdict:
        raise RefusedError(8, f"it says {receipt.verdict}, but its cases give {verdict}")
    return receipt
