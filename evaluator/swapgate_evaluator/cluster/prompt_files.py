"""Writing a template as a prompt file: its fixed text, with a `{slot}` for whatever varies."""

from __future__ import annotations

import bisect
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from swapgate_core.chat import Message, text_of
from swapgate_core.files import write_atomic
from swapgate_evaluator.cluster.index import Index

_EXAMPLES = 40
_NEARLY_ALL = 0.9
_FEWEST_WORDS = 3
"""Fewer words between two slots may be shared by chance, unless they are a label."""

_TOKEN = re.compile(r"[^\W\u0e00-\u9fff]+|\S")
_LABEL = re.compile(r"([A-Za-z]+)[:>]\W*\Z")
_READS_AS_SLOT = re.compile(r"\\\{|\{\{\s*[\w.]+\s*\}\}|\{[\w.]+\}")


def write_prompt_files(index: Index, folder: Path) -> list[Path]:
    """`ID.system.txt` and `ID.user.txt` for each template, where that message has fixed text."""
    examples = index.examples(_EXAMPLES)
    written = []
    for template, events in sorted(examples.items()):
        for name, roles in (("system", ("system", "developer")), ("user", ("user",))):
            texts = [text for event in events if (text := _first(event.messages or [], roles))]
            # What one or two users wrote says nothing about what the application adds.
            enough = name == "system" or len(set(texts)) > 2
            if enough and (prompt := common_prompt(texts)):
                write_atomic(path := folder / f"{template}.{name}.txt", prompt + "\n")
                written.append(path)
    return written


def _first(messages: list[Message], roles: Sequence[str]) -> str:
    return next((text_of(m) for m in messages if m.get("role") in roles), "")


def common_prompt(texts: Sequence[str]) -> str | None:
    """What nearly all of these texts have in common, or None if that is no words."""
    texts = sorted({text.strip() for text in texts}, key=lambda text: (len(text), text))
    if not texts:
        return None
    base = texts[len(texts) // 2]
    tokens = list(_TOKEN.finditer(base))
    spans = [(tokens[a].start(), tokens[b - 1].end()) for a, b in _shared_runs(base, texts)]
    if not any(re.search(r"\w", base[start:end]) for start, end in spans):
        return None
    prompt, names = "", set[str]()
    for (_, done), (start, end) in pairwise([(0, 0), *spans, (len(base), len(base))]):
        if value := (gap := base[done:start]).strip():
            label = _LABEL.search(prompt[-40:])
            name = label[1].lower() if label else ""
            names.add(name := name if name and name not in names else f"value{len(names) + 1}")
            prompt = prompt.rstrip("\\") + gap.replace(value, f"{{{name}}}")
        else:
            prompt += gap
        prompt += _READS_AS_SLOT.sub(lambda found: found[0].replace("{", "\\{"), base[start:end])
    return prompt


def _shared_runs(base: str, texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The longest runs of the base text's tokens that nearly all texts have, in the same order."""
    marked = [["\2", *_TOKEN.findall(text), "\3"] for text in (base, *texts)]
    tokens, needed = marked[0], _NEARLY_ALL * len(texts)
    pairs = Counter(pair for other in marked[1:] for pair in set(pairwise(other)))
    unread = [f" {' '.join(other)} " for other in marked[1:]]

    def piece(start: int, end: int) -> str:
        return f" {' '.join(tokens[start:end])} "

    start = 0
    while start < len(tokens) - 1:
        end = start + 1
        while end < len(tokens) and pairs[tokens[end - 1], tokens[end]] >= needed:
            end += 1
        lengths = range(start + 1, end + 1)
        end = start + bisect.bisect(
            lengths, False, key=lambda at: sum(piece(start, at) in t for t in unread) < needed
        )
        words = sum(token[0].isalnum() for token in tokens[start:end])
        at_edge = start == 0 or end == len(tokens)
        is_label = words and {":", "：", ">"}.intersection(tokens[start:end])
        found = piece(start, end)
        # A phrase that a text has several times may be in all long texts by chance.
        is_phrase = words >= _FEWEST_WORDS and (
            words > 2 * _FEWEST_WORDS or all(text.count(found) < 2 for text in unread)
        )
        if end - start > 1 and (at_edge or is_label or is_phrase):
            unread = [" " + t.partition(found)[2] if found in t else t for t in unread]
            yield max(start, 1) - 1, min(end, len(tokens) - 1) - 1
            start = end
        else:
            start += 1
