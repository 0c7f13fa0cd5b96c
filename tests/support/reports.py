"""Receipts to report on, and text that tries to become markup."""

from swapgate_core.config import load_config
from swapgate_evaluator.receipt.model import Changes, Repeat
from swapgate_evaluator.report import render
from tests.support.receipts import cases, issue, result

MARKUP = (
    "</pre></title></svg><script>alert(1)</script><img src=x onerror=alert(1)> &amp; {{ 7*7 }}",
    "\n# Title\n[link](https://example.com) ![i](x.png) www.example.com a@example.com <b>b</b>",
    "@someone #12 GH-12 :smile: *a* _b_ ~~c~~ $x$ | a \\| b ` `` ]]>",
    "\n```\n````\n~~~\n<!-- swapgate:end -->\n<!-- swapgate:begin -->\n</details>",
    "\x00\x08\x1b[31m\r\x85\u2028\u202e\ufffe\uffff",
)


def receipt_of(results, **options):
    return issue(load_config(), results, **options).receipt


def rendered(form, results, **options):
    return render(load_config(), receipt_of(results, **options), form)


def filled_with(text, kind="compare"):
    """A failed run with `text` wherever a user or a model has a say."""
    call = {"id": "c", "type": "function", "function": {"name": text, "arguments": text}}
    after = {"output": text, "reasons": [text], "status": text, "tool_calls": [call]}
    results = cases(text, pf=8, pe=1, after=after)
    for case in results:
        case.prompt = case.mode = text
    options = {"name": text, "candidate": text, "stopped": f"Stopped: {text}", "prices": text}
    return receipt_of(
        results, kind=kind, shares={text: 1}, changes=Changes(added=[text]), **options
    )


def evaluation():
    """Five tasks in two layers, with a timeout and two repeats."""
    timed_out = {"score": 0, "status": "timeout", "reasons": ["ran out of time"]}
    tasks = [
        *cases("sales", after={"score": 0.9}, **{"-p": 3}),
        *cases("research", after={"score": 0.6}, **{"-p": 1}),
        *cases("research", after=timed_out, **{"-f": 1}),
    ]
    for task, mode in zip(tasks, ["single"] * 3 + ["swarm"] * 2, strict=True):
        task.mode = mode
    tasks[0].repeats = [
        Repeat(id=f"a-burn{n}", **dict(result(v, score=s)))
        for n, v, s in ((1, "p", 1), (2, "f", 0))
    ]
    return issue(load_config(), tasks, kind="eval", spend_usd=1.25, budget_usd=5)
