"""JUnit XML, which is red exactly when the run did not pass.

One test stands for the gate, and one for each case. A case that did not pass is red only if it
counts towards the verdict, and otherwise skipped, with the reason.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from swapgate_core.escape import one_line, printable
from swapgate_evaluator.gate.tally import by_template, is_decided
from swapgate_evaluator.receipt import wording
from swapgate_evaluator.receipt.evidence import evidence, needs, next_step
from swapgate_evaluator.receipt.model import CaseResult, Receipt
from swapgate_evaluator.receipt.plan_wording import grid, why_it_stays
from swapgate_evaluator.report import content
from swapgate_evaluator.report.diff import answer_text, excerpt
from swapgate_evaluator.report.trend import Point

_QUOTED, _ANSWER = 100, 2000  # so many cases have their answers, of so many characters
_GATE = {"fail": "failure", "inconclusive": "error"}
_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_NOT_XML = re.compile("[\ufffe\uffff]")


def render(receipt: Receipt, trend: Sequence[Point] = (), path: str | None = None) -> str:
    suite = _clean(f"swapgate.{receipt.suite.name}")
    root = Element("testsuites", name=suite)
    gate = SubElement(root, "testsuite", name=suite, timestamp=_clean(receipt.started_at[:19]))
    properties = SubElement(gate, "properties")
    for label, value in content.facts(receipt):
        SubElement(properties, "property", name=label, value=_clean(value))
    test = SubElement(gate, "testcase", classname=suite, name="gate", time="0")
    if tag := _GATE.get(receipt.verdict):
        why = _clean("\n".join(content.reasons(receipt)))
        message = _clean(f"{receipt.verdict.upper()}: {wording.headline(receipt)}")
        SubElement(test, tag, message=message, type=receipt.verdict).text = why
    summary = [wording.headline(receipt), *content.reasons(receipt), *evidence(receipt)]
    summary += [*needs(receipt), next_step(receipt, path)]
    SubElement(test, "system-out").text = _clean("\n".join(summary))
    (_add_findings if receipt.plan or receipt.watch else _add_cases)(root, suite, receipt)
    for group in (root, *root):
        group.attrib |= {key: str(len(list(group.iter(tag)))) for key, tag in _COUNTED.items()}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add_findings(root: Element, suite: str, receipt: Receipt) -> None:
    """A test for each template of a plan, and for each signal of a watch."""
    group = SubElement(root, "testsuite", name=receipt.kind)
    names = {template.id: template.name for template in receipt.templates}

    def add(template: str, name: str, tag: str | None, message: str) -> None:
        owner = _clean(f"{suite}.{one_line(names.get(template, template))}")
        test = SubElement(group, "testcase", classname=owner, name=_clean(name), time="0")
        if tag:
            SubElement(test, tag, message=_clean(message))

    for signal in receipt.watch.signals if receipt.watch else ():
        red = _GATE.get(signal.verdict) if receipt.verdict != "pass" else None
        add(signal.template, signal.name, red, signal.text)
    for row in grid(receipt) if receipt.plan else ():
        stays = receipt.plan is not None and row.model == receipt.plan.baseline
        unsure = any(trial.verdict == "inconclusive" for trial in row.trials.values())
        tag = "error" if unsure and receipt.verdict != "pass" else "skipped"
        add(row.template.id, f"route to {row.model}", tag if stays else None, why_it_stays(row))


def _add_cases(root: Element, suite: str, receipt: Receipt) -> None:
    regressed = {case.id for breakage in wording.breakages(receipt) for case in breakage.cases}
    below_floor = (
        content.pass_rate(receipt, receipt.candidate) or 0
    ) < receipt.thresholds.fail_under
    quoted = {case.id for section in content.examples(receipt, _QUOTED) for case in section.cases}
    names = {template.id: template.name for template in receipt.templates}
    for template, cases in by_template(receipt.cases).items():
        name = _clean(one_line(names.get(template, template)))
        group = SubElement(root, "testsuite", name=name)
        for case in cases:
            seconds = f"{(case.candidate.latency_ms or 0) / 1000:.3f}"
            test = SubElement(
                group, "testcase", classname=f"{suite}.{name}", name=_clean(case.id), time=seconds
            )
            if tag := _outcome(receipt, case, case.id in regressed, below_floor):
                outcome = SubElement(test, tag, message=_clean(one_line(_why(receipt, case), 300)))
                outcome.text = _clean(_answers(case)) if case.id in quoted else None


def _outcome(receipt: Receipt, case: CaseResult, regressed: bool, below_floor: bool) -> str | None:
    gated = receipt.kind == "compare" or receipt.version > 1
    sank_it = gated and case.candidate.verdict == "fail" and below_floor
    if receipt.verdict == "fail" and (regressed or sank_it):
        return "failure"
    if receipt.verdict == "inconclusive" and not is_decided(case):
        return "error"
    return None if case.candidate.verdict == "pass" else "skipped"


def _why(receipt: Receipt, case: CaseResult) -> str:
    if content.is_spared(receipt, case):
        return "not needed: a random sample of the cases settled the verdict"
    return f"{content.VERDICTS[case.candidate.verdict]}: {content.why(case)}"


def _answers(case: CaseResult) -> str:
    parts = [f"Prompt:\n{_shortened(case.prompt)}"]
    for role, result in (("Baseline", case.baseline), ("Candidate", case.candidate)):
        if result:
            shown = _shortened(answer_text(result))
            parts.append(f"{role} ({content.VERDICTS[result.verdict]}):\n{shown}")
    return "\n\n".join(parts)


def _shortened(text: str) -> str:
    return "".join(piece.text for piece in excerpt(text, _ANSWER))


def _clean(text: str) -> str:
    """XML 1.0 has no way to write most control characters, even escaped."""
    return _NOT_XML.sub("\ufffd", printable(text))
