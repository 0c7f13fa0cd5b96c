import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.clustering import adjusted_rand
from swapgate_core.chat import tool_call
from tests.support.prompts import (
    NAMES,
    chat,
    clustered,
    date,
    learned,
    letters,
    prose,
    pseudonym,
    table_of,
    traffic,
    words,
)

AUTHOR = random.Random(1)
RULES = [prose(AUTHOR, 3) for _ in range(12)]
DOCUMENTS = [prose(AUTHOR, 5) for _ in range(25)]
BOILERPLATE = prose(AUTHOR, 12)
TASKS = (
    "Summarize the following text in one sentence",
    "Translate the following text into French",
    "List every person that the text mentions",
    "Rewrite this so that a child can follow it",
    "Is this review positive or negative",
)
QUESTIONS = (
    "Where is my order {}?",
    "Please cancel order {} for me.",
    "I was billed twice for {}.",
)
HAN, KANA, THAI = (0x4E00, 0x5200), (0x3041, 0x3093), (0xE01, 0xE2E)


def retrieved(r, count=3):
    return "\n\n".join(r.sample(DOCUMENTS, count))


def agent_loop(r, system, task):
    messages = chat(system, task)
    for step in range(r.randrange(6)):
        messages += [
            {"role": "assistant", "content": None, "tool_calls": [tool_call("c", "look", {})]},
            {"role": "tool" if step % 2 else "user", "content": f"Observation: {prose(r, 3)}"},
        ]
    return messages


def unspaced(script, length, as_system):
    def call(r, n):
        rule = letters(random.Random(n), *script, length)
        text = letters(r, *script, r.randint(10, 80))
        if as_system:
            return chat(f"{rule}{letters(r, *script, 3)}。{r.randint(1, 28)}{rule[::-1]}", text)
        return chat(None, f"{rule}：{text}" if n % 2 else f"{text}\n{rule}")

    return call


# Each is a call to application number `n`.
KINDS = {
    "dates and names": lambda r, n: chat(
        f"Today is {date(r)}. You are talking to {r.choice(NAMES)} ({pseudonym(r)}). {RULES[n]}",
        prose(r),
    ),
    "date header": lambda r, n: chat(f"Current date: {date(r)}\n{RULES[n]}", prose(r)),
    "profile": lambda r, n: chat(
        f"{RULES[n]}\nName: {r.choice(NAMES)}\nPlan: {r.choice(('free', 'gold', 'team plus'))}\n"
        f"Tone: {r.choice(('dry', 'warm'))}\n{RULES[n + 5]}",
        prose(r),
    ),
    "lower-case values": lambda r, n: chat(
        f"{RULES[n]} You serve {r.choice(('al', 'bo'))} on the {r.choice(('free', 'gold'))} plan.",
        prose(r),
    ),
    "fresh documents": lambda r, n: chat(f"{RULES[n]}\n{prose(r, 40)}", prose(r)),
    "documents first": lambda r, n: chat(f"{prose(r, 60)}\n{RULES[n]}", prose(r)),
    "pooled documents": lambda r, n: chat(f"{RULES[n]}\nContext:\n{retrieved(r)}", prose(r)),
    "unlabelled documents": lambda r, n: chat(f"{RULES[n]}\n\n{retrieved(r)}", prose(r)),
    "one tagged document": lambda r, n: chat(
        f"{RULES[n]}\n<doc id={r.randint(1, 9)}>{r.choice(DOCUMENTS[:4])}</doc>", prose(r)
    ),
    "documents before rules": lambda r, n: chat(f"Context:\n{retrieved(r)}\n{RULES[n]}", prose(r)),
    "documents with the user": lambda r, n: chat(
        RULES[n], f"Context:\n{retrieved(r, 1 + n % 3)}\n\nQuestion: {prose(r)}"
    ),
    "documents without a system": lambda r, n: chat(
        None, f"{RULES[n]}\nContext:\n{retrieved(r, 1 + n % 3)}\n\nQuestion: {prose(r)}"
    ),
    "shared boilerplate": lambda r, n: chat(f"{BOILERPLATE}\n{TASKS[n]}.", prose(r)),
    "boilerplate and documents": lambda r, n: chat(
        f"{BOILERPLATE[:400]}\n{RULES[n]}\nSources:\n{retrieved(r, 2)}", prose(r)
    ),
    "short system prompts": lambda r, n: chat(
        ("Be brief.", "You are a poet.", "You are a lawyer.", "Hi", "Answer in JSON.")[n], prose(r)
    ),
    "instruction first": lambda r, n: chat(None, f"{TASKS[n]}:\n{prose(r, r.randint(1, 30))}"),
    "instruction last": lambda r, n: chat(None, f"{prose(r, r.randint(1, 30))}\n\n{TASKS[n]}."),
    "instruction between": lambda r, n: chat(None, f"{prose(r, 2)}\n{TASKS[n]}:\n{prose(r)}"),
    "generic system prompt": lambda r, n: chat(
        "You are a helpful assistant.", f"{TASKS[n]}:\n{prose(r, 4)}"
    ),
    "stock questions": lambda r, n: chat(RULES[n], r.choice(QUESTIONS).format(r.getrandbits(20))),
    "few-shot turns": lambda r, n: chat(None, RULES[n], "yes", RULES[-1], "no", prose(r)),
    "agent loops": lambda r, n: agent_loop(r, RULES[n], prose(r)),
    "agent loops without a system": lambda r, n: agent_loop(r, None, f"{RULES[n]}\n{prose(r)}"),
    "100 KB": lambda r, n: chat(None, f"{RULES[n]}\n{prose(r, 30) * 60}\n{TASKS[0]}"),
    "Chinese system": unspaced(HAN, 20, True),
    "Chinese user": unspaced(HAN, 12, False),
    "Japanese user": unspaced(KANA, 25, False),
    "Thai system": unspaced(THAI, 60, True),
    "Thai user": unspaced(THAI, 40, False),
}


def apps(kind, count=5):
    return [lambda r, n=n: kind(r, n) for n in range(count)]


def templates(conversations):
    return [cluster.template for cluster in clustered(conversations, topics=1)]


@pytest.mark.parametrize("calls", [15, 60])
@pytest.mark.parametrize("kind", KINDS)
def test_templates_are_recovered(kind, calls):
    labels, conversations = traffic(apps(KINDS[kind]), calls)
    assert adjusted_rand(labels, templates(conversations)) >= 0.97


def test_documents_that_many_small_templates_share_are_not_templates():
    rules = [prose(random.Random(n), 2) for n in range(60)]
    labels, conversations = traffic(
        apps(lambda r, n: chat(f"{rules[n]}\nContext:\n{retrieved(r, 2)}", prose(r)), 60), 10
    )
    assert adjusted_rand(labels, templates(conversations)) >= 0.97


def test_hundreds_of_templates():
    rules = [prose(random.Random(n), 3) for n in range(400)]
    labels, conversations = traffic(
        apps(lambda r, n: chat(f"You are an assistant. {rules[n]} {date(r)}", prose(r)), 400), 4
    )
    assert adjusted_rand(labels, templates(conversations)) >= 0.99


def test_rare_templates_survive_sampling():
    _, common = traffic(
        [lambda r: chat(RULES[0], prose(r)), lambda r: chat(None, prose(r))], 15_000
    )
    labels, rare = traffic(
        [
            lambda r: chat(f"{RULES[1]} Today is {date(r)}.", prose(r)),
            lambda r: chat(f"{RULES[2]}\n{prose(r, 9)}", prose(r)),
            lambda r: chat(None, f"{RULES[3]}\n{prose(r, 3)}"),
            lambda r: chat(None, f"{prose(r, 3)}\n{RULES[4]}"),
        ],
        6,
    )
    found = templates(rare + common)
    assert adjusted_rand(labels, found[: len(rare)]) == 1
    assert len(set(found)) == 6


def test_free_form_prompts_share_one_template():
    openers = ("How do I", "What is the best way to", "Can you tell me", "Why", "Please", "")
    _, conversations = traffic(
        [lambda r: chat(None, f"{r.choice(openers[3:])} {words(r, 9)}")], 900
    )
    conversations += traffic([lambda r: chat(None, f"{r.choice(openers)} {words(r, 9)}?")], 600)[1]
    assert {c.template_name for c in clustered(conversations)} == {"Free-form prompts"}


def test_a_short_template_is_found_among_free_form_prompts():
    free = [lambda r: chat(None, prose(r))] * 9
    labels, conversations = traffic(
        [lambda r: chat(None, f"Fix the grammar: {prose(r)}"), *free], 30
    )
    assert adjusted_rand([label > 0 for label in labels], templates(conversations)) == 1


def test_the_turns_of_one_chat_are_not_a_template():
    rng = random.Random(0)
    chats = [[prose(rng, 2) for _ in range(19)] for _ in range(20)]
    conversations = [chat(None, *turns[:n]) for turns in chats for n in range(1, 20, 2)]
    assert len(set(templates(conversations))) == 1


def test_one_off_system_prompts_share_one_template():
    _, conversations = traffic([lambda r: chat(prose(r, 2), prose(r))], 200)
    assert {c.template_name for c in clustered(conversations)} == {"Rare system prompts"}


def test_three_events():
    found = clustered([chat(RULES[0], "Hi"), chat(RULES[1], "Hi"), chat(None, "Hi")], topics=5)
    assert len({cluster.id for cluster in found}) == 3


def test_no_events():
    assert learned(table_of([])).assign(table_of([])) == []


def test_records_without_messages_group_by_tool():
    calls = [[tool_call("c", name, {"n": n})] for n, name in enumerate(["read", "rm", "read"])]
    found = clustered([None] * 4, tool_calls=[*calls, None])
    assert [c.name for c in found] == ["Tool read", "Tool rm", "Tool read", "Calls without content"]


def test_a_skeleton_has_slots_for_what_varies():
    def call(r):
        system = f"You help {r.choice(NAMES[:3])} on {date(r)}. Reply in 3 lines of English."
        return chat(
            system, f"Sort this ticket for {pseudonym(r)}:\n{prose(r, 2)[:-1]}\nBe fair to all."
        )

    assert {c.skeleton for c in clustered(traffic([call], 40)[1])} == {
        "system: You help {…} on {…}. Reply in 3 lines of English.\n"
        "user: Sort this ticket for {…}\nBe fair to all."
    }


TEXT = st.text(st.sampled_from("aB c1-:\n.\x00\x02\x03中กİ🙂")) | st.text()
PARTS = st.lists(st.fixed_dictionaries({"type": st.just("text"), "text": TEXT}), max_size=2)
MESSAGE = st.fixed_dictionaries(
    {"role": st.sampled_from(["system", "user", "tool"]), "content": TEXT | PARTS | st.none()}
)


@given(st.lists(st.lists(MESSAGE, min_size=1, max_size=3), min_size=1, max_size=12))
def test_a_row_is_assigned_alike_in_any_company(conversations):
    table = table_of(conversations * 3)
    clusterer = learned(table, topics=3)
    together = clusterer.assign(table)[: len(conversations)]
    assert together == [clusterer.assign(table_of([one]))[0] for one in conversations]
    assert set(together) <= clusterer.clusters.keys()


def test_names_show_where_templates_differ():
    _, conversations = traffic(apps(KINDS["shared boilerplate"]), 10)
    names = {cluster.name for cluster in clustered(conversations)}
    assert all(any(task[:25] in name for name in names) for task in TASKS)


def test_a_sentence_that_some_users_add_is_not_a_template():
    def call(r):
        added = r.choice(["It was paid with card 4111 last week.", "", "", ""])
        order = f"Order {r.getrandbits(20)} has 3 items in all, so far. " * (r.random() < 0.85)
        return chat(RULES[0], f"{order}{prose(r, 3)} {added}")

    assert len(set(templates(traffic([call], 200)[1]))) == 1
