"""What looks like a person's name, whatever stands around it."""

from __future__ import annotations

import functools
import re
from importlib import resources

_LETTER = r"(?:[^\W\d_]|[\u0900-\u0963\u0970-\u0dff])"  # Indic vowel signs are no letters to `re`
WORD = re.compile(rf"(?:{_LETTER}|['’-](?=[^\W\d_]{{2}}))+")
PARTICLE = re.compile("van|von|de[rn]?|da|di|del|la|le|bin|al")
TITLE = re.compile("Mrs?|Ms|Mx|Dr|Prof|Shri|Smt|Sra?|Mme|Miss|Herrn?|Frau|Monsieur|Madame")
NOT_NAME = re.compile(
    "and|but|or|i|i['’]?m|is|was|not|the|an?|on|in|at|from|with|of|for|to|my|so|please|here|this"
    "|that|what|also|spelled|spelt|wrong|missing|incorrect|hain?|aur|है|हैं|और|क्या|e-?mail|phone"
    "|mobile|address|dob|age|date|aadhaar|pan|customer|support|team|sir|madam|valued|hiring"
    "|there|again|all|everyone|every?body|folks|guys|friends?|world|user|you|your|we|it"
    "|assistant|bot|ai|chatgpt|gpt|claude|gemini|copilot|siri|google|inc|ltd|llc|gmbh",
    re.IGNORECASE,
)
_CAPITALISED = re.compile(r"\b[^\W\d_a-z][^\W\d_]+(?:['’ -][^\W\d_a-z][^\W\d_]+){0,3}")


def is_name_word(word: bytes) -> bool:
    """Whether one word of a name can stand for the person: not an initial, title or particle."""
    text = word.decode(errors="replace").strip(".,")
    others = (NOT_NAME, PARTICLE, TITLE)
    return (
        len(text) > 1 and bool(WORD.fullmatch(text)) and not any(o.fullmatch(text) for o in others)
    )


def starts_with_given_name(name: str) -> bool:
    return re.split("[ -]", name, maxsplit=1)[0].title() in _listed("given_names.txt")


def looks_like_name(name: str) -> bool:
    """It starts with a known given name, or is several words of which none is an English one."""
    words = name.split()
    return starts_with_given_name(name) or (
        len(words) > 1
        and all(word[1:2].islower() and word[-1].islower() for word in words)
        and _listed("common_words.txt").isdisjoint(name.lower().split())
    )


def likely_names(text: str) -> list[str]:
    """Each known given name with the capitalised words after it. This errs towards finding."""
    found = []
    for match in _CAPITALISED.finditer(text):
        words = match[0].split(" ")
        first = next((n for n, word in enumerate(words) if starts_with_given_name(word)), None)
        if first is not None and not NOT_NAME.fullmatch(words[first]):
            found.append(" ".join(words[first:]))
    return found


@functools.cache
def _listed(file: str) -> frozenset[str]:
    listed = resources.files(__package__) / "data" / file
    return frozenset(listed.read_text("utf-8").split())
