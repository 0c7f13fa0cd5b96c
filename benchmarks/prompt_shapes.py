"""Seeded traffic in many shapes, with each call labelled by the template that made it.

The text is made of invented words with a Zipf distribution, in several scripts. A document has a
subject, and a question about it repeats some of the subject's words, as real questions do.
"""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable
from typing import Any

Call = tuple[str | None, str]
"""A system prompt and a user message."""

App = Callable[[], Call]
Parts = tuple[Any, ...]  # the fixed pieces that a shape hands to its `call`
STOCK = "You are a helpful assistant."
SCRIPTS = {
    "latin": ([c + v for c in "bdfgklmnprstvz" for v in "aeiou"], " ", ".", ":"),
    "cyrillic": ([c + v for c in "бвгдзклмнпрст" for v in "аеиоу"], " ", ".", ":"),
    "han": ([chr(0x4E00 + n) for n in range(1500)], "", "。", "："),
}
_NAMES = ("Ada Lovelace", "Chen Wei", "Dara O'Neill", "Émile Zola", "Femi", "Greta Holm")


class Writer:
    def __init__(self, seed: int, script: str = "latin") -> None:
        self.rng = rng = random.Random(seed)
        syllables, self.space, self.stop, self.colon = SCRIPTS[script]
        longest = 2 if script == "han" else 4
        self.vocabulary = [
            "".join(rng.choices(syllables, k=1 if rank < 30 else rng.randint(2, longest)))
            for rank in range(8000)
        ]
        self.zipf = list(itertools.accumulate(1 / rank for rank in range(1, 8001)))

    def words(self, count: int, subject: list[str] | None = None) -> str:
        words = self.rng.choices(self.vocabulary, cum_weights=self.zipf, k=count)
        if subject:
            words = [self.rng.choice(subject) if self.rng.random() < 0.25 else w for w in words]
        return self.space.join(words).capitalize()

    def prose(self, low: int = 1, high: int = 0, subject: list[str] | None = None) -> str:
        lengths = [self.rng.randint(6, 16) for _ in range(self.rng.randint(low, high or low))]
        return self.space.join(self.words(count, subject) + self.stop for count in lengths)

    def label(self) -> str:
        return self.rng.choice(self.vocabulary[100:]).capitalize() + self.colon

    def lead_in(self) -> str:
        return self.words(self.rng.randint(4, 12)) + self.colon

    def name(self) -> str:
        return self.rng.choice(_NAMES)

    def pool(self, items: list[str], skewed: bool = False) -> Callable[[], str]:
        weights = [1 / (rank + 1) if skewed else 1 for rank in range(len(items))]
        return lambda: self.rng.choices(items, weights)[0]

    def library(self, size: int, skewed: bool = False) -> Callable[[], tuple[str, str]]:
        """Draws a document that recurs, and a new question about it."""
        subjects = [self.rng.sample(self.vocabulary[300:], 8) for _ in range(size)]
        documents = {self.prose(3, 12, subject): subject for subject in subjects}
        draw = self.pool(list(documents), skewed)
        return lambda: ((document := draw()), self.prose(subject=documents[document]))


Shape = Callable[[Writer], Callable[[], App]]
"""Sets up what its applications share, and returns a maker of applications."""


def each(
    call: Callable[..., Call], shared: Callable[[Writer], Parts], own: Callable[[Writer], Parts]
) -> Shape:
    def shape(w: Writer) -> Callable[[], App]:
        common = shared(w)

        def app() -> App:
            mine = own(w)
            return lambda: call(w, *common, *mine)

        return app

    return shape


def nothing(w: Writer) -> Parts:
    return ()


def rules(w: Writer) -> tuple[str]:
    return (w.prose(1, 5),)


def rules_and_library(size: int, skewed: bool = False) -> Callable[[Writer], Parts]:
    return lambda w: (w.prose(1, 4), w.library(size, skewed))


def labels(w: Writer) -> tuple[str, str]:
    return w.label(), w.label()


def retrieval(form: str) -> Callable[..., Call]:
    """`form` has the system prompt before a bar, and the user message after it."""

    def call(
        w: Writer, first: str, second: str, rule: str, library: Callable[[], tuple[str, str]]
    ) -> Call:
        (doc, question), (other, _) = library(), library()
        fields = {"a": first, "b": second, "rule": rule, "doc": doc, "other": other, "q": question}
        system, user = form.format(**fields, stock=STOCK).split("|")
        return system or None, user

    return call


def inline(form: str, system: str | None) -> Shape:
    def call(w: Writer, short: str, long: str, lead_in: str) -> Call:
        fields = {"short": short, "long": long, "lead": lead_in}
        return system, form.format(**fields, text=w.prose(1, 8), line=w.prose())

    return each(call, nothing, lambda w: (w.prose(), w.prose(3, 7), w.lead_in()))


def faq(w: Writer) -> Parts:
    return w.prose(1, 4), w.pool([w.prose() for _ in range(12)], skewed=True)


DEVELOPMENT: dict[str, Shape] = {
    "fixed system prompts": each(lambda w, rule: (rule, w.prose(1, 3)), nothing, rules),
    "values in the system prompt": each(
        lambda w, label, rule: (f"{label} {w.name()}, {w.rng.random()}\n{rule}", w.prose()),
        lambda w: (w.label(),),
        rules,
    ),
    "shared preamble, then a task": each(
        lambda w, preamble, task: (f"{preamble}\n\n{task}", w.prose(1, 3)),
        lambda w: (w.prose(6),),
        rules,
    ),
    "labelled document in the system prompt": each(
        retrieval("{rule}\n{a}\n{doc}|{q}"), labels, rules_and_library(6)
    ),
    "bare document in the system prompt": each(
        retrieval("{rule}\n\n{doc}|{q}"), labels, rules_and_library(6)
    ),
    "two documents in the system prompt": each(
        retrieval("{rule}\n\n{doc}\n\n{other}|{q}"), labels, rules_and_library(20, skewed=True)
    ),
    "labelled document in the user message": each(
        retrieval("{rule}|{a} {doc}\n{b} {q}"), labels, rules_and_library(5)
    ),
    "bare document in the user message": each(
        retrieval("{rule}|{doc}\n{q}"), labels, rules_and_library(30, skewed=True)
    ),
    "documents without a system prompt": each(
        retrieval("|{rule}\n\n{doc}\n\n{b} {q}"), labels, rules_and_library(8)
    ),
    "frequently asked questions": each(lambda w, rule, ask: (rule, ask()), nothing, faq),
    "recurring question, new documents": each(
        lambda w, a, b, rule, ask: (rule, f"{a} {w.prose(4, 9)}\n{b} {ask()}"), labels, faq
    ),
    "stock system prompt, instruction first": inline("{lead}\n{text}", STOCK),
    "stock system prompt, instruction last": inline("{text}\n\n{short}", STOCK),
    "stock system prompt, long instruction": inline("{long}\n\n{line}", STOCK),
    "instruction on both sides": inline('{lead} "{text}" {short}', None),
    "instruction in the middle": inline("{text}\n{short}\n{line}", None),
}
"""The shapes that were looked at while the method was written. More are added below."""


def beside_chat(shape: Shape, system: str | None) -> Shape:
    """The busiest application is open chat, with no template of its own."""

    def mixed(w: Writer) -> Callable[[], App]:
        make, thanks = shape(w), w.pool(["", "", "", f"\n{w.words(4)}{w.stop}"])
        apps = itertools.chain([lambda: (system, w.prose(1, 3) + thanks())], iter(make, None))
        return lambda: next(apps)

    return mixed


def any_of(*shapes: Shape) -> Shape:
    def mixed(w: Writer) -> Callable[[], App]:
        makers = itertools.cycle([shape(w) for shape in shapes])
        return lambda: next(makers)()

    return mixed


def shared_library(w: Writer) -> Parts:
    return *labels(w), w.library(15, skewed=True)


def from_shared(form: str) -> Shape:
    call = retrieval(form)
    return each(lambda w, a, b, library, rule: call(w, a, b, rule, library), shared_library, rules)


def few_shot(w: Writer, a: str, b: str, rule: str, shots: list[str]) -> Call:
    chosen = "".join(f"{a} {shot}\n{b} {shot[:8]}\n\n" for shot in w.rng.sample(shots, 3))
    return STOCK, f"{rule}\n\n{chosen}{a} {w.prose()}\n{b}"


def record(w: Writer, rule: str, keys: list[str], states: Callable[[], str]) -> Call:
    fields = [f'"{key}": "{w.words(3)}"' for key in keys if w.rng.random() < 0.7]
    return rule, "{" + ", ".join([*fields, f'"state": "{states()}"']) + "}"


def record_kind(w: Writer) -> Parts:
    return w.prose(1, 3), [w.words(1) for _ in range(5)], w.pool([w.words(4) for _ in range(3)])


DEVELOPMENT |= {
    "documents in tags": each(
        retrieval("{rule}\n<context>\n{doc}\n</context>|{q}"), labels, rules_and_library(3)
    ),
    "documents under a heading": each(
        retrieval("# Role\n{rule}\n\n## Sources\n{doc}\n\n{other}|{q}"),
        labels,
        rules_and_library(9),
    ),
    "document before the instructions": each(
        retrieval("{doc}\n\n{rule}|{q}"), labels, rules_and_library(10, skewed=True)
    ),
    "question, then its document": each(
        retrieval("{rule}|{q}\n\n{doc}"), labels, rules_and_library(4)
    ),
    "stock system prompt, retrieval inline": each(
        retrieval("{stock}|{rule}\n{a} {doc}\n{b} {q}"), labels, rules_and_library(7, skewed=True)
    ),
    "one library for all applications": from_shared("{rule}\n{a}\n{doc}|{q}"),
    "one library, inline": from_shared("|{doc}\n\n{b} {q}\n{rule}"),
    "the same inputs for all applications": each(
        lambda w, text, lead_in: (STOCK, f"{lead_in} {text()}"),
        lambda w: (w.pool([w.prose(1, 3) for _ in range(40)]),),
        lambda w: (w.lead_in(),),
    ),
    "few-shot examples from a pool": each(
        few_shot, labels, lambda w: (w.prose(1, 2), [w.prose() for _ in range(10)])
    ),
    "JSON records with optional fields": each(record, nothing, record_kind),
    "optional section in the system prompt": each(
        lambda w, extra, rule: (rule + f"\n{extra}" * (w.rng.random() < 0.2), w.prose()),
        lambda w: (w.prose(2),),
        rules,
    ),
    "shared header and footer": each(
        lambda w, head, foot, rule: (f"{head}\n{rule}\n{foot} {w.name()}", w.prose()),
        lambda w: (w.prose(2), w.prose(3)),
        rules,
    ),
    "inline instructions beside chat": beside_chat(inline("{short}\n\n{text}", STOCK), STOCK),
    "closing instructions beside chat": beside_chat(inline("{text}\n\n{long}", None), None),
    "all kinds in one store": any_of(*DEVELOPMENT.values()),
}


def tenant(w: Writer, rule: str, profile: Callable[[], str], label: str) -> Call:
    return f"{rule}\n{label} {profile()}\n{w.name()}", w.prose(1, 2)


def mail(w: Writer, rule: str, greeting: Callable[[], str], footer: Callable[[], str]) -> Call:
    return rule, f"{greeting()}{w.prose(2, 5)}{footer()}"


def mail_kind(w: Writer) -> Parts:
    greetings = ["", *(f"{w.words(2)},\n" for _ in range(3))]
    return w.prose(1, 3), w.pool(greetings), w.pool(["", "", "", "", f"\n--\n{w.prose(2)}"])


def history(w: Writer, a: str, b: str, rule: str, opener: Callable[[], str]) -> Call:
    turns = "".join(f"\n{b} {w.prose()}\n{a} {w.prose()}" for _ in range(w.rng.randrange(4)))
    return None, f"{rule}\n\n{a} {opener()}{turns}\n{b}"


def choices(w: Writer, a: str, b: str, ask: str, options: Callable[[], str]) -> Call:
    return STOCK, f"{a} {w.prose(1, 3)}\n{ask}\n{b}\n{options()}"


def options(w: Writer) -> Parts:
    lists = ["\n".join(f"- {w.words(2)}" for _ in range(4)) for _ in range(3)]
    return w.prose(), w.pool(lists)


DEVELOPMENT |= {
    "a profile for each customer": each(
        tenant,
        nothing,
        lambda w: (w.prose(2, 4), w.pool([w.prose(2) for _ in range(6)]), w.label()),
    ),
    "mail with greetings and footers": each(mail, nothing, mail_kind),
    "a chat written into one message": each(history, labels, faq),
    "recurring lists of options": each(choices, labels, options),
    "numbered sources, question last": each(
        retrieval("{rule}|{a}\n[1] {doc}\n[2] {other}\n\n{b} {q}"), labels, rules_and_library(6)
    ),
    "question and document in the system prompt": each(
        retrieval("{rule}\n{b} {q}\n{a} {doc}|{q}"), labels, rules_and_library(4, skewed=True)
    ),
    "document in a code fence": each(
        retrieval("{stock}|{rule}\n```\n{doc}\n```\n{q}"), labels, rules_and_library(3)
    ),
    "one library under a stock system prompt": from_shared("{stock}|{rule}\n\n{doc}\n\n{q}"),
    "one library in the user message": from_shared("{rule}|{doc}\n{other}\n{b} {q}"),
    "stock sentence, then instructions": each(
        lambda w, rule: (f"{STOCK} {rule}", w.prose()), nothing, rules
    ),
    "the same questions for all applications": each(
        lambda w, ask, rule: (rule, f"{ask()} {w.rng.getrandbits(20)}"),
        lambda w: (w.pool([w.prose() for _ in range(10)]),),
        rules,
    ),
    "inline tasks after a shared opening": each(
        lambda w, opening, task: (STOCK, f"{opening} {task}\n\n{w.prose(2, 6)}"),
        lambda w: (w.prose(),),
        lambda w: (w.prose(),),
    ),
    "lead-ins beside chat, no system prompt": beside_chat(inline("{lead} {line}", None), None),
    "wrapped input beside chat": beside_chat(inline("{short}\n{text}\n{lead}", STOCK), STOCK),
}


def library_of(size: int, form: str, skewed: bool = False) -> Shape:
    return each(retrieval(form), labels, rules_and_library(size, skewed))


def varied(w: Writer, rule: str, ending: str, value: Callable[[], str]) -> Call:
    return f"{rule[:-1]} {value()} {ending}", w.prose(1, 3)


_UNSEEN: dict[str, Shape] = {
    "quoted document": library_of(5, '{rule}|{q}\n"""{doc}"""'),
    "document and question on one line": library_of(8, "{rule}|{doc} {q}"),
    "tagged document and question": library_of(4, "{stock}|{rule}\n<doc>{doc}</doc>\n<q>{q}</q>"),
    "labelled question, bare document": library_of(12, "|{rule}\n{b} {q}\n\n{doc}", skewed=True),
    "document between two instructions": library_of(6, "{rule}\n\n{doc}\n\n{stock}|{b} {q}"),
    "documents in both messages": library_of(10, "{rule}\n{a} {other}|{doc}\n{b} {q}"),
    "one library before the instructions": from_shared("{a}\n{doc}\n\n{rule}|{q}"),
    "lower-case values in a sentence": each(
        varied,
        nothing,
        lambda w: (w.prose(2), w.prose(), w.pool([w.words(2).lower() for _ in "abcd"])),
    ),
    "a footer on every inline prompt": each(
        lambda w, footer, lead_in: (STOCK, f"{lead_in}\n{w.prose(1, 5)}\n\n{footer}"),
        rules,
        lambda w: (w.lead_in(),),
    ),
    "two inputs": inline("{lead} {line}\n{short}\n{text}", STOCK),
    "a name as the only input": each(
        lambda w, lead_in: (None, f"{lead_in} {w.name()} {w.rng.getrandbits(24)}"),
        nothing,
        lambda w: (w.lead_in(),),
    ),
    "long instructions beside chat": beside_chat(inline("{long}\n{line}", STOCK), STOCK),
}
HELD_OUT = _UNSEEN | {"all of these in one store": any_of(*_UNSEEN.values())}
"""Written once the method was settled. A shape that leads to a change moves to `DEVELOPMENT`."""
