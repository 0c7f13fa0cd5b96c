import random

import pytest

from swapgate_evaluator.cluster.prompt_files import common_prompt
from swapgate_evaluator.prompts import Rewrite, read_prompt
from tests.support.prompts import NAMES, date, letters, prose
from tests.support.traffic import logged_call

FORMS = {
    "You route tickets for {value1}. Name the queue.": lambda r: (
        f"You route tickets for Shop{r.randint(1, 9)}. Name the queue."
    ),
    "Context:\n{context}\n\nQuestion: {question}\nAnswer:": lambda r: (
        f"Context:\n{prose(r, 300)[:-1]}\n\nQuestion: {prose(r)[:-1]}\nAnswer:"
    ),
    'Reply as {"a": 1} or \\{name}, to {value1} Be very brief.': lambda r: (
        f'Reply as {{"a": 1}} or {{name}}, to {r.choice(NAMES)}{r.choice(".!")} Be very brief.'
    ),
    "请翻译下文：{value1}": lambda r: "请翻译下文：" + letters(r, 0x4E00, 0x5200, 30),
}


@pytest.mark.parametrize("expected", FORMS)
def test_the_prompt_has_slots_and_finds_its_texts_again(expected):
    rng = random.Random(0)
    texts = [FORMS[expected](rng) for _ in range(60)]
    assert (prompt := common_prompt(texts[:40])) == expected
    assert [Rewrite(prompt, prompt + "!").text(text) for text in texts] == [t + "!" for t in texts]


def test_texts_with_nothing_in_common_make_no_prompt():
    rng = random.Random(0)
    assert common_prompt([prose(rng, 3) for _ in range(20)]) is None
    assert common_prompt([]) is None


def test_clusters_writes_a_file_for_each_message_with_fixed_text(project):
    rng = random.Random(0)
    systems = [f"{date(rng)}\n{'Mind the rules of the house. ' * 200}Be kind." for _ in range(30)]
    project.capture(logged_call(n, prose(rng), system=s) for n, s in enumerate(systems))
    project.run("clusters", "--prompts", "out")
    [file] = (project.root / "out").iterdir()
    assert file.name.endswith(".system.txt")
    old = read_prompt(file)
    rewrite = Rewrite(old, old.replace("kind", "brief"))
    assert [rewrite.text(s) for s in systems] == [s.replace("kind", "brief") for s in systems]
