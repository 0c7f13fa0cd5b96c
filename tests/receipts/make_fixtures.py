"""Write the receipts that both verifiers are tested on: `python -m tests.receipts.make_fixtures`.

A good one is named for its verdict, and a broken one for the step that refuses it.
"""

import json
import shutil
import tempfile
from pathlib import Path

from swapgate_core.config import load_config
from swapgate_core.files import write_atomic
from swapgate_evaluator.canonical import content_hash
from swapgate_evaluator.receipt.keys import Signer
from swapgate_evaluator.receipt.reissue import reissue
from swapgate_evaluator.receipt.text import erased, signed_part
from tests.support.receipts import cases, issue, queued

FIXTURES = Path(__file__).with_name("fixtures")
ODD = {
    "output": 'é 😀 \u2028 "\\ \x00 \x7f',
    "score": 1e-7,
    "tool_calls": [{"😀": 1e21, "\uffff": -0.0, "10": 0.00001, "9": 1e16, "__proto__": 1.0}],
}


def good(folder):
    def receipt(results, gate=None, **options):
        return issue(load_config(data_dir=folder, gate=gate), results, **options).receipt

    undecided = receipt(cases(pp=1, pr=1))
    ruling = {("orders-pr-0", "candidate"): "pass"}
    loose = {"fail_under": 0, "max_regression": 0.4}
    receipts = {
        "pass-plain": receipt(cases(pp=2), shares={"orders": 1}),
        "pass-odd-values": receipt(cases(pp=1, after=ODD)),
        "pass-reviewed": reissue(load_config(data_dir=folder), undecided, ruling, "tester").receipt,
        "pass-eval-no-baseline": receipt(cases(**{"-p": 1}), kind="eval"),
        "pass-sampled": receipt(queued("judge", cases(pp=50, uu=30))),
        "fail-must-pass": receipt(cases(pp=2) + cases(must_pass=True, pf=1), loose),
        "fail-template": receipt(cases(pf=11) + cases("labels", fp=1, pp=14), loose),
        "fail-eval-score": receipt(
            cases(pp=1, before={"score": 0.7}, after={"score": 0.55}), kind="eval"
        ),
        "inconclusive-undecided": undecided,
        "inconclusive-confidence": receipt(cases(pp=2), {"confidence": 0.95}),
    }
    return {name: value.model_dump() for name, value in receipts.items()}


def broken(base, signer, stranger):
    """Variations on an inconclusive receipt."""

    def hashed(**changes):
        return base | changes | {"content_hash": content_hash(signed_part(base | changes))}

    def with_case(**changes):
        return base | {"cases": [base["cases"][0] | changes, *base["cases"][1:]]}

    def signed(by=signer, **changes):
        content = hashed(**changes)
        return content | {"signatures": [s.model_dump() for s in by.sign(content["content_hash"])]}

    def with_signatures(*signatures):
        return base | {"signatures": signatures}

    text, (shared, public) = json.dumps(base), base["signatures"]
    return {
        "1-truncated": text[:200],
        "1-not-an-object": "[]",
        "1-duplicate-key": '{"verdict": "pass", ' + text[1:],
        "1-duplicate-key-escaped": text.replace('"suite": {', '"suite": {"n\\u0061me": "other", '),
        "1-nan": base | {"spend_usd": float("nan")},
        "2-newer-version": signed(version=3),
        "2-version-true": signed(version=True),
        "3-verdict-changed": base | {"verdict": "pass"},
        "3-case-removed": base | {"cases": base["cases"][:1]},
        "3-text-changed": with_case(prompt="Another question"),
        "3-text-kept-without-salt": with_case(salt=None),
        "3-erased-and-changed": with_case(**erased(base["cases"][0]) | {"must_pass": True}),
        "3-lone-surrogate": base | {"stopped": "\ud800"},
        "3-number-out-of-range": base | {"spend_usd": 10**400},
        "3-nested-too-deep": base | {"stopped": json.loads("[" * 64 + "]" * 64)},
        "4-signatures-removed": {k: v for k, v in base.items() if k != "signatures"},
        "4-hmac-stripped": with_signatures(public),
        "4-ed25519-stripped": with_signatures(shared),
        "4-repeated": with_signatures(shared, public, public),
        "4-junk-after-hex": with_signatures(shared, public | {"value": public["value"] + "zz"}),
        "4-own-key-inside": with_signatures(shared, public | {"key": stranger.public.pem}),
        "5-rehashed": hashed(verdict="pass"),
        "5-other-keys": signed(stranger),
        "5-wrong-hmac": with_signatures(shared | {"value": "00" * 32}, public),
        "5-short-ed25519": with_signatures(shared, public | {"value": "00"}),
        "6-unknown-field": signed(note="approved"),
        "6-threshold-out-of-range": signed(thresholds=base["thresholds"] | {"max_regression": 5}),
        "7-pass-rate": signed(candidate=base["candidate"] | {"pass_rate": 1}),
        "7-baseline-hidden": signed(baseline=None),
        "8-routes": signed(routes=[{"template": "orders", "model": "new"}]),
        "8-verdict": signed(verdict="pass"),
    }


def main():
    shutil.rmtree(FIXTURES, ignore_errors=True)
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        signer, stranger = (Signer(load_config(data_dir=path).data) for path in (ours, theirs))
        valid = good(ours)
    write_atomic(FIXTURES / "public.pem", signer.public.pem)
    write_atomic(FIXTURES / "hmac.txt", signer.shared.secret + b"\n")
    invalid = broken(valid["inconclusive-undecided"], signer, stranger)
    resaved = json.dumps(valid["pass-plain"] | {"version": 2.0}, sort_keys=True)
    valid["pass-erased"] = valid["pass-plain"] | {"cases": erased(valid["pass-plain"]["cases"])}
    valid["pass-resaved"] = f"\ufeff{resaved}\r\n"
    for folder, receipts in (("good", valid), ("broken", invalid)):
        for name, content in receipts.items():
            text = content if isinstance(content, str) else json.dumps(content) + "\n"
            write_atomic(FIXTURES / folder / f"{name}.json", text)


if __name__ == "__main__":
    main()
