"""A team's applications, their approved suite, and priced models that each behave as told."""

import contextlib
import json
import re
from collections import Counter

import swapgate
from tests.support.models import model_server
from tests.support.traffic import logged_call

LABELS = ("billing", "shipping", "returns")
TICKETS = "You route tickets for {shop}. Name the queue: billing, shipping or returns."
REPLIES = "Tell the customer, in a friendly sentence, when their parcel will come."
PRICES = {"tiny": 1, "small": 2, "new": 3, "old": 10, "dear": 20, "referee": 1}


def number(text):
    return int(re.findall(r"(?:Ticket|Parcel) (\d+)", text)[-1])


def label(n):
    return LABELS[n % 3]


def sentence(n, days=None, wording="Your parcel has left our warehouse and will be with you in"):
    return f"{wording} {days or n % 7 + 2} days, and we thank you for waiting for order {n}."


def tickets(count):
    for n in range(count):
        system = TICKETS.format(shop=f"Shop{n % 5}")
        yield logged_call(n, f"Ticket {n}: which queue?", label(n), system=system)


def parcels(count):
    for n in range(1000, 1000 + count):
        question = f"Parcel {n} is {n % 7 + 2} days away. When will it come?"
        yield logged_call(n, question, sentence(n), system=REPLIES)


def as_recorded(n, request):
    return label(n) if n < 1000 else sentence(n)


def reworded(n, request):
    return label(n) if n < 1000 else sentence(n, wording="The parcel is on its way, and is due in")


def wrong(one_in):
    def answer(n, request):
        if n % one_in:
            return reworded(n, request)
        return label(n + 1) if n < 1000 else sentence(n, days=30)

    return answer


def able_judge(material):
    n, said = number(material["conversation"][1]["text"]), material["answer"]["text"]
    right = said in (as_recorded(n, None), reworded(n, None))
    return "PASS: right" if right else "FAIL: wrong"


class Team:
    """`models` maps a name to a function of the case's number and the request."""

    def __init__(self, project):
        self.project, self.url = project, None
        self.models, self.judge = {}, able_judge
        self.calls, self.requests = Counter(), []

    def answer(self, request):
        self.requests.append(request)
        with contextlib.suppress(ValueError, TypeError):
            material = json.loads(request["messages"][-1]["content"])
            if "conversation" in material or "failures" in material:
                self.calls["judge"] += 1
                return self.judge(material)
        self.calls[request["model"]] += 1
        asked = " ".join(m["content"] for m in request["messages"] if m["role"] == "user")
        return self.models.get(request["model"], as_recorded)(number(asked), request)

    def configure(self, more=""):
        tables = (
            f'[models.{name}]\nbase_url = "{self.url}"\ninput_price = {usd}\noutput_price = {usd}\n'
            for name, usd in PRICES.items()
        )
        self.project.write("swapgate.toml", more + "\n" + "".join(tables))

    def approve(self, *traffic):
        calls = (json.dumps(call) for calls in traffic for call in calls)
        swapgate.capture("litellm", self.project.write("calls.jsonl", "\n".join(calls)))
        swapgate.build_suite("suite.yaml", cases="all")
        swapgate.approve("suite.yaml", by="tester")

    def compare(self, candidate="new", judge=None, **options):
        config = swapgate.load_config(judge=judge)
        return swapgate.compare(
            "suite.yaml", baseline="old", candidate=candidate, config=config, **options
        )

    def plan(self, *candidates, **options):
        return swapgate.plan("suite.yaml", baseline="old", candidates=candidates, **options)


@contextlib.contextmanager
def open_team(project):
    team = Team(project)
    with model_server(team.answer) as team.url:
        team.configure()
        yield team
