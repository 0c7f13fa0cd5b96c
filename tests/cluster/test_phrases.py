"""Text that recurs without being a template."""

import random

import pytest

from benchmarks.clustering import adjusted_rand
from tests.support.prompts import chat, clustered, prose, traffic, words

SYSTEM = "You are a helpful assistant."
PHRASES = (
    "{} Thanks in advance.",
    "{}\n\nThanks in advance for your help!",
    "{}\n--\nSent from my phone, please excuse any typos",
    "Hello there, hope you are doing well,\n{}",
    "{} I have already asked about it twice and nobody has got back to me so far.",
    "How do I reset my password? {}",
)
DISCLAIMER = "{}\n\nThis message is confidential. If it was not meant for you, delete it at once."
INLINE = (
    "Fix the grammar: {}",
    "{}\n\nThe above in one sentence:",
    "Here is a review.\n{}\nIs it positive or negative?",
    "Name each person and each place that you come across, one on a line, in order.\n{}",
)
DOCUMENTS = [prose(random.Random(n), 5) for n in range(12)]
ROLES = (
    "You are a support agent for a web shop. Keep to what you know for certain.",
    "Answer questions about our travel policy, briefly and in a friendly tone.",
    "You are the tutor of a chemistry course, and give hints instead of solutions.",
    "Write a reply that a busy manager could send to a client without any changes.",
)


def templates(conversations):
    return [cluster.template for cluster in clustered(conversations, topics=1)]


def message(r, phrases=PHRASES):
    """Each phrase is in 4% of the messages."""
    return r.choice([*phrases, *["{}"] * (25 - len(phrases))]).format(prose(r, 2))


@pytest.mark.parametrize("calls", [100, 2000])
@pytest.mark.parametrize(
    "call",
    [
        lambda r: chat(SYSTEM, message(r, (*PHRASES, DISCLAIMER))),
        lambda r: chat(SYSTEM, f"About order {r.getrandbits(20)}: {message(r)}"),
        lambda r: chat(None, f"Sort this: {message(r, (*PHRASES, DISCLAIMER))}"),
        lambda r: chat(None, message(r)),
    ],
    ids=["system prompt", "system prompt and wrapper", "wrapper", "free-form"],
)
def test_stock_phrases_are_no_templates_at_any_volume(call, calls):
    assert len(set(templates(traffic([call], calls)[1]))) == 1


@pytest.mark.parametrize("system", [SYSTEM, None])
def test_small_inline_templates_are_found_beside_stock_phrases(system):
    inline = [lambda r, form=form: chat(system, form.format(prose(r, 2))) for form in INLINE]
    labels, conversations = traffic(inline + [lambda r: chat(system, message(r))] * 21, 40)
    truth = [min(label, len(INLINE)) for label in labels]
    assert adjusted_rand(truth, templates(conversations)) == 1


def test_many_small_applications_under_one_stock_system_prompt_beside_chat():
    orders = [f"Describe {words(random.Random(n), 7)}." for n in range(20)]
    apps = [lambda r, order=order: chat(SYSTEM, f"{order}\n\n{prose(r, 2)}") for order in orders]
    labels, conversations = traffic(apps + [lambda r: chat(SYSTEM, prose(r, 2))] * 60, 12)
    truth = [min(label, len(apps)) for label in labels]
    assert adjusted_rand(truth, templates(conversations)) == 1


@pytest.mark.parametrize("form", ["{0}\n\n{1}", "{1}\n\n{0}", "{0} {1} Be brief."])
def test_a_pool_of_documents_without_a_heading_makes_no_templates(form):
    apps = [
        lambda r, role=role: chat(form.format(role, r.choice(DOCUMENTS)), prose(r))
        for role in ROLES
    ]
    labels, conversations = traffic(apps, 100)
    assert adjusted_rand(labels, templates(conversations)) == 1


def test_long_instructions_after_a_preamble_stay_templates():
    preamble = "You are an assistant of our company. Never give legal or medical advice."
    apps = [
        lambda r, n=n: chat(f"{preamble}\n\n{ROLES[n]} {DOCUMENTS[n]}", prose(r)) for n in range(4)
    ]
    labels, conversations = traffic(apps, 30)
    assert adjusted_rand(labels, templates(conversations)) == 1
