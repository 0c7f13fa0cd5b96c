import pickle
import random
import shutil

import pytest

from swapgate_core.errors import StoreError
from tests.support.prompts import NAMES, chat, clustered, date, learned, prose, table_of, traffic

RULES = [prose(random.Random(n), 4) for n in range(4)]
APPS = [
    lambda r: chat(f"Today is {date(r)}. Serve {r.choice(NAMES)}. {RULES[0]}", prose(r)),
    lambda r: chat(f"{RULES[1]}\nContext:\n{prose(r, 9)}", prose(r)),
    lambda r: chat(None, f"{prose(r, 3)}\n{RULES[2]}"),
    lambda r: chat(None, prose(r)),
]


def template_ids(apps, calls, seed):
    labels, conversations = traffic(apps, calls, seed)
    found = {(label, c.template) for label, c in zip(labels, clustered(conversations), strict=True)}
    return [key for _, key in sorted(found)]


def test_parts_and_order_do_not_matter(project):
    table = table_of(traffic(APPS, 1700)[1])  # more than are sampled
    whole = learned(table)
    shutil.rmtree(project.data)
    split = pickle.loads(pickle.dumps(learned(table[900:], table[:0], table[7:900], table[:7])))
    assert split.clusters == whole.clusters
    assert split.assign(table) == whole.assign(table)
    assert len(set(whole.assign(table))) > len(APPS)


def test_ids_come_from_the_constant_text(project):
    first = template_ids(APPS, 30, seed=1)
    shutil.rmtree(project.data)
    newcomer = [lambda r: chat(f"{RULES[1][:80]}. {RULES[3]}", prose(r))]
    assert template_ids(APPS + newcomer, 200, seed=2)[:-1] == first


def test_an_id_outlasts_a_small_edit_and_a_quiet_night(project):
    before = template_ids([lambda r: chat(f"{RULES[0]} It is sunny.", prose(r))], 20, seed=1)
    other = template_ids([lambda r: chat(RULES[1], prose(r))], 20, seed=2)
    after = template_ids([lambda r: chat(f"{RULES[0]} It is rainy.", prose(r))], 20, seed=3)
    assert before == after != other
    assert "sunny" not in (project.data / "templates.json").read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"version": 2}', "format version 2"), ('{"version": 1, "t', "damaged")],
)
def test_an_unreadable_file_is_refused(project, content, message):
    project.write(".swapgate/templates.json", content)
    with pytest.raises(StoreError, match=message):
        clustered([chat(RULES[0], "Hi")])
