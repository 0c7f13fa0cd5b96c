"""What a third party can check, in Python, in Node and with openssl."""

import hmac
import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
import rfc8785
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import swapgate
from swapgate_core.errors import SwapgateError, UsageError
from swapgate_evaluator.canonical import canonical, content_hash
from swapgate_evaluator.case import Case, Request, Template
from swapgate_evaluator.gate import decide
from swapgate_evaluator.receipt.erase import erase_cases
from swapgate_evaluator.receipt.keys import PublicKey, SharedKey, Signer, trusted_keys
from swapgate_evaluator.receipt.model import Thresholds
from swapgate_evaluator.receipt.reissue import reissue
from swapgate_evaluator.receipt.text import signed_part
from swapgate_evaluator.receipt.verify import RefusedError, check_suite, verify, verify_file
from tests.receipts.make_fixtures import FIXTURES, ODD
from tests.support.project import REPOSITORY
from tests.support.receipts import cases, issue, suite

KEYS = [PublicKey.read(FIXTURES / "public.pem"), SharedKey.read(FIXTURES / "hmac.txt")]
VERSION_1 = FIXTURES.with_name("version-1")
in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def json_values(text, numbers):
    keys = text | st.sampled_from(["😀", "\uffff", "9", "10", "__proto__"])
    leaves = st.none() | st.booleans() | text | numbers
    return st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner))


FLOATS = st.floats(allow_nan=False, allow_infinity=False) | st.builds(
    lambda digits, power: float(f"{digits}e{power}"), st.integers(-999, 999), st.integers(-9, 23)
)
JSON_SAFE = json_values(st.text(), FLOATS | st.integers(-(2**53) + 1, 2**53 - 1))
ANY_TEXT = st.text(st.characters() | st.sampled_from("\ud800\udfff😀"))


def outcome(content, keys=KEYS):
    try:
        return verify(content, keys).verdict
    except RefusedError as error:
        return error.step


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*/*.json")), ids=lambda path: path.stem)
def test_the_shared_receipts(path):
    assert str(outcome(path.read_bytes())) == path.stem.split("-")[0]


@pytest.mark.parametrize("path", sorted(VERSION_1.glob("*.json")), ids=lambda path: path.stem)
def test_receipts_of_version_1_keep_their_verdict(path):
    keys = [PublicKey.read(VERSION_1 / "public.pem")]
    assert outcome(path.read_bytes(), keys) == path.stem.split("-")[0]


def test_an_erased_case_leaves_no_text_and_a_receipt_that_verifies(config, node):
    secret = {"output": "zebra", "reasons": ["zebra"], "tool_calls": [{"zebra": 1}]}
    receipt, path = issue(config, cases(pp=1) + cases("hers", pp=1, before=secret, after=secret))
    assert erase_cases(path, lambda case: case["template"] == "hers")[:2] == (1, True)
    assert erase_cases(path, lambda case: case["template"] == "hers")[:2] == (0, True)
    assert "zebra" not in path.read_text()
    left = verify_file(config, path)
    assert (left.content_hash, left.cases[0]) == (receipt.content_hash, receipt.cases[0])
    assert node("verify", str(path), Signer(config.data).public.pem) == "pass"
    reviewed = reissue(config, receipt, {("orders-pp-0", "candidate"): "pass"}, "tester").path
    assert "zebra" not in reviewed.read_text()
    assert verify_file(config, reviewed).cases[1].erased


def test_a_receipt_of_version_1_cannot_be_erased(project):
    path = Path(shutil.copy(VERSION_1 / "pass-plain.json", project.root))
    assert erase_cases(path, lambda case: True)[:2] == (2, False)
    assert path.read_bytes() == (VERSION_1 / "pass-plain.json").read_bytes()


def test_lost_keys_are_not_replaced_unasked(project, config):
    issue(config, cases(pp=1))
    shutil.rmtree(config.data.keys)
    with pytest.raises(UsageError, match="public-key --new"):
        issue(config, cases(pp=1))
    project.run("public-key", code=1)
    project.run("public-key", "--new")
    assert verify_file(config, issue(config, cases(pp=1)).path).sequence == 2


@settings(max_examples=200)
@given(JSON_SAFE)
def test_the_canonical_form_is_that_of_the_reference_library(value):
    assert canonical(value) == rfc8785.dumps(value)


@settings(max_examples=200)
@given(JSON_SAFE | st.integers())
def test_node_has_the_same_canonical_form(node, value):
    assert node("canonical", value) == canonical(value).decode()


@in_one_folder
@given(ANY_TEXT, json_values(ANY_TEXT, st.floats() | st.integers()), st.floats())
def test_any_model_output_gets_a_receipt_that_both_accept(config, node, text, value, score):
    answer = {"output": text, "reasons": [text], "tool_calls": [{"x": value}], "score": score}
    receipt, path = issue(config, cases(text, pp=1, after=answer), name=text, candidate=text)
    assert verify_file(config, path) == receipt
    signer = Signer(config.data)
    assert node("verify", str(path), signer.public.pem, signer.shared.secret.decode()) == "pass"


def test_values_that_json_cannot_carry_are_replaced(config):
    deep = json.loads("[" * 100 + "]" * 100)
    odd = {"big": 2**53 + 1, "vast": 10**5000, "nan": float("nan"), "\ud800": deep}
    answer = {"output": "a\ud83db", "tool_calls": [odd], "latency_ms": float("inf")}
    stored = verify_file(config, issue(config, cases(pp=1, after=answer)).path).cases[0].candidate
    [call] = stored.tool_calls
    assert (stored.output, stored.latency_ms) == ("a\ufffdb", None)
    assert (call["big"], len(call["vast"]), call["nan"]) == ("9007199254740993", 5001, None)


def made_up_run(rng):
    """Templates of every health, with samples, conversations and reviews of all sizes."""
    results = []
    for template in range(rng.randint(0, 3)):
        odds = [60, *(rng.choice([0, 0, 1, 3, 20]) for _ in range(6))]
        pairs = rng.choices(["pp", "pf", "fp", "ff", "pe", "ur", "-p"], odds, k=rng.randint(1, 150))
        queue, together = rng.choice([None, "replay", "judge", "person"]), rng.choice([1, 1, 3])
        decided, audited = rng.choice([1, rng.random()]), rng.choice([0, rng.random()])
        score = rng.randint(0, 60)
        scores = {"score": score / 60}, {"score": (score - 8 - score % 2) / 60}
        for place, pair in enumerate(pairs):
            share = place / len(pairs)
            [case] = cases(str(template), False, *scores, **{pair if share < decided else "uu": 1})
            case.must_pass, case.queue, case.draw = rng.random() < 0.002, queue, place // together
            case.conversation = str(place // together) if together > 1 else None
            case.candidate.broken = case.candidate.verdict == "fail" and rng.random() < 0.5
            for result in filter(None, (case.baseline, case.candidate)):
                result.status = "success"
                if share < audited * decided:
                    result.overruled = rng.choice([result.verdict] * 5 + ["pass", "fail"])
            results.append(case)
    return results


def test_node_reaches_the_same_verdict(node):
    rng, seen = random.Random(1), Counter()
    for _ in range(600):
        results, kind = made_up_run(rng), rng.choice(["compare"] * 5 + ["eval"])
        thresholds = Thresholds(
            fail_under=rng.choice([0, 0.5, rng.random()]),
            max_regression=rng.choice([0, 1e-7, 0.05, 0.1, 0.2, 0.2, 1, rng.random()]),
            confidence=rng.choice([None, None, 0.5, 0.95]),
        )
        shares = {name: rng.random() / 3 for name in "012"}
        templates, version = {k: Template(k, v) for k, v in shares.items()}, rng.choice([1, 2, 2])
        verdict = decide(results, thresholds, kind, templates, version=version).verdict
        run = {
            "kind": kind,
            "version": version,
            "cases": [case.model_dump() for case in results],
            "thresholds": dict(thresholds),
            "templates": [{"id": name, "share": share} for name, share in shares.items()],
        }
        assert node("decide", run) == verdict
        seen[verdict] += 1
    assert min(seen[verdict] for verdict in ("pass", "fail", "inconclusive")) > 50


@pytest.mark.parametrize(("broke", "expected"), [(44, "pass"), (45, "inconclusive")])
def test_node_draws_the_confidence_line_at_the_same_case(node, broke, expected):
    results = cases(pf=broke, fp=10, pp=990 - broke)
    thresholds = Thresholds(fail_under=0.5, max_regression=0.05, confidence=0.95)
    run = {"cases": [case.model_dump() for case in results], "thresholds": dict(thresholds)}
    assert node("decide", run | {"kind": "compare"}) == expected
    assert decide(results, thresholds).verdict == expected


@settings(in_one_folder, max_examples=300)
@given(st.data())
def test_both_refuse_a_damaged_file_at_the_same_step(project, node, data):
    content = bytearray((FIXTURES / "good" / "pass-odd-values.json").read_bytes())
    at = data.draw(st.sampled_from(range(len(content))))
    content[at : at + data.draw(st.integers(0, 2))] = data.draw(
        st.sampled_from([b"", b"0", b'"', b"\\", b" ", b"\xff", b"\x00", b"e9", b"-", b"}"])
    )
    (path := project.root / "damaged.json").write_bytes(content)
    assert node("verify", str(path), KEYS[0].pem, KEYS[1].secret.decode()) == outcome(content)


def resigned(config, **changes):
    """The text of a receipt that the key's holder wrote with another program."""
    content = issue(config, cases(pp=1)).receipt.model_dump(exclude={"content_hash", "signatures"})
    digest = content_hash(signed_part(content | changes))
    signatures = list(map(dict, Signer(config.data).sign(digest)))
    return json.dumps(content | changes | {"content_hash": digest, "signatures": signatures})


def test_both_read_a_long_integer_as_a_double(project, config, node):
    text, key = resigned(config, sequence=2**53), Signer(config.data).public
    for number, expected in (("9" * 5000, 3), (2**53 + 1, "pass")):
        path = project.write("long.json", text.replace(str(2**53), str(number)))
        assert outcome(path.read_bytes(), [key]) == node("verify", str(path), key.pem) == expected
    assert verify_file(config, path).sequence == 2**53


def test_both_refuse_an_interval_that_no_pass_rates_could_give(project, config, node):
    overall = dict(issue(config, cases(pp=1)).receipt.overall, interval={"low": 0, "high": 1e308})
    path = project.write("wide.json", resigned(config, overall=overall))
    key = Signer(config.data).public
    assert outcome(path.read_bytes(), [key]) == node("verify", str(path), key.pem) == 6


@pytest.mark.parametrize("time", ["yesterday", "2027-01-02T00:00:00", "2999-01-01T00:00:00Z"])
def test_a_receipt_whose_age_cannot_be_told_is_not_the_latest(config, time):
    text = resigned(config, finished_at=time)
    for path in config.data.receipts.glob("*.json"):
        path.write_text(text)
    with pytest.raises(SwapgateError, match=r"finished_at is not a time|in the future"):
        swapgate.latest("support")


def test_a_public_key_is_all_that_a_third_party_needs(project, config):
    project.write("public.pem", project.run("public-key").stdout)
    shutil.copy(issue(config, cases(pf=1)).path, "receipt.json")
    project.run("verify", "receipt.json", "--public-key", FIXTURES / "public.pem", code=2)
    shutil.rmtree(project.data)
    assert (
        "Valid: FAIL" in project.run("verify", "receipt.json", "--public-key", "public.pem").stdout
    )
    assert not project.data.exists()


@pytest.mark.parametrize("which", [0, 1])
def test_with_both_local_keys_both_signatures_are_checked(config, which):
    content = issue(config, cases(pp=1)).receipt.model_dump()
    content["signatures"][which]["value"] = "00" * 32
    assert outcome(json.dumps(content).encode(), trusted_keys(config.data)) == 5


def test_key_files_as_people_save_them_and_mix_them_up(project, config):
    for name in ("public.pem", "hmac.txt"):
        project.write(name, "\ufeff\n" + (FIXTURES / name).read_text().replace("\n", "\r\n"))
    receipt = FIXTURES / "good" / "pass-plain.json"
    assert verify_file(config, receipt, Path("hmac.txt"), Path("public.pem")).verdict == "pass"
    with pytest.raises(UsageError, match="not an HMAC key"):
        verify_file(config, receipt, key=Path("public.pem"))
    with pytest.raises(UsageError, match="not an Ed25519 public key"):
        verify_file(config, receipt, public_key=Path("hmac.txt"))


def test_a_receipt_is_checked_against_its_suite(config):
    receipt = issue(config, cases(pp=2)).receipt
    listed = [
        Case(id=c.id, template="orders", cluster="", request=Request([])) for c in receipt.cases
    ]
    same = replace(suite(), cases=listed)
    check_suite(receipt, same)
    for other in (replace(same, hash="sha256:1"), replace(same, cases=[*listed, listed[0]])):
        with pytest.raises(RefusedError, match="step 9"):
            check_suite(receipt, other)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_the_openssl_recipe_in_the_docs(project, config):
    page = (REPOSITORY / "docs" / "receipts.md").read_text()
    recipe = re.search(r"## With openssl.*?```sh\n(.*?)```", page, re.DOTALL)[1]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    project.write("public.pem", Signer(config.data).public.pem)
    signed = issue(config, cases(pf=1, after=ODD)).path.read_text()
    for text, code in ((signed, 0), (signed.replace('"fail"', '"pass"'), 1)):
        project.write("receipt.json", text)
        done = subprocess.run(["sh", "-c", recipe], env={"PATH": path}, capture_output=True)
        assert done.returncode == code, done.stderr


def test_the_bytes_of_the_hmac_key_file_are_the_key(config):
    receipt = issue(config, cases(pp=1)).receipt
    key = (config.data.keys / "receipt-hmac.key").read_bytes()
    expected = hmac.new(key, receipt.content_hash.encode(), "sha256").hexdigest()
    assert expected in [signature.value for signature in receipt.signatures]
