import random

import pytest

from benchmarks.clustering import adjusted_rand
from tests.support.prompts import (
    chat,
    clustered,
    date,
    letters,
    prose,
    traffic,
    words,
)

SYSTEM = "You answer the customers of a web shop."
SUBJECTS = (
    ("refund", "refunded", "money", "reimburse"),
    ("parcel", "delivery", "courier", "delivered"),
    ("password", "login", "locked", "username"),
)


def asking(terms, system=SYSTEM):
    return lambda r: chat(system, f"{words(r, 3)} {' '.join(r.sample(terms, 3))} {words(r, 2)}?")


@pytest.mark.parametrize("system", [SYSTEM, None])
def test_topics_are_found_and_named(system):
    labels, conversations = traffic([asking(terms, system) for terms in SUBJECTS], 60)
    found = clustered(conversations, topics=3)
    assert adjusted_rand(labels, [cluster.id for cluster in found]) > 0.95
    assert len({cluster.template for cluster in found}) == 1
    assert set(found[0].name.split(" › ")[1].split(", ")) <= set(SUBJECTS[labels[0]])


@pytest.mark.parametrize(("script", "length"), [((0x4E00, 0x5200), 2), ((0xE01, 0xE2E), 6)])
def test_topics_in_scripts_without_spaces(script, length):
    def app(n):
        terms = [letters(random.Random(4 * n + k), *script, length) for k in range(4)]
        return lambda r: chat(SYSTEM, letters(r, *script, 6).join(r.sample(terms, 3)))

    labels, conversations = traffic([app(n) for n in range(4)], 40)
    assert adjusted_rand(labels, [c.id for c in clustered(conversations, topics=4)]) > 0.95


@pytest.mark.parametrize(("calls", "expected"), [(20, 1), (80, 3), (900, 8)])
def test_unasked_the_number_of_topics_grows_slowly(calls, expected):
    _, conversations = traffic([asking(terms) for terms in SUBJECTS], calls)
    assert len(set(clustered(conversations))) == expected


@pytest.mark.parametrize(
    "text", [lambda r: prose(r, 12), lambda r: f"Check order {r.getrandbits(30)} now"]
)
def test_documents_and_bare_values_have_no_topics(text):
    _, conversations = traffic([lambda r: chat(SYSTEM, text(r))], 300)
    assert len(set(clustered(conversations, topics=5))) == 1


@pytest.mark.parametrize("values", [("French", "German", "Dutch"), ("formal", "casual")])
def test_a_word_that_varies_in_a_system_prompt_makes_topics(values):
    system = "Today is {}. Put whatever the user writes into {} and add nothing of your own."
    apps = [lambda r, v=v: chat(system.format(date(r), v), prose(r, 9)) for v in values]
    labels, conversations = traffic(apps, 30)
    found = clustered(conversations)
    assert len({cluster.template for cluster in found}) == 1
    assert adjusted_rand(labels, [cluster.id for cluster in found]) == 1
    named = {c.name.split(" › ")[1] for c in found} & {value.lower() for value in values}
    assert named == {value for value in values if value.islower()}  # a capital may mark a name
