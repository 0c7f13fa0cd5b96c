"""Rebuild the lists in core/swapgate_core/redaction/data. Needs Faker and the `ner` extra.

python scripts/update_redaction_data.py BETTERLEAKS.toml
"""

from __future__ import annotations

import importlib
import pkgutil
import re
import sys
import tomllib
from pathlib import Path

import faker.providers.person
from faker.providers.person import en_US
from transformers import AutoTokenizer

DATA = Path(__file__).parents[1] / "core/swapgate_core/redaction/data"
NOT_KEYS = re.compile(
    "public|-id\\b|url|connection|webhook|curl|jwt|cookie|address|encrypt|private-key|temporal"
)
# A distinctive literal prefix and the rest of the key, without the boundaries around them.
FORMAT = re.compile(
    r"(?P<flags>\(\?i\))?(?:\\b)?(?P<open>\()?(?P<prefix>(?:[\w~:-]|\\\.){3,})(?P<rest>[\[(\\].*?)"
    r"(?(open)\))(?:\\b|\(\?:(?:\\\\\?\[|\[\^).*)?"
)


def key_formats(rules: Path) -> list[str]:
    lines = []
    for rule in tomllib.loads(rules.read_text("utf-8"))["rules"]:
        found = FORMAT.fullmatch(rule.get("regex", ""))
        if (
            found
            and not NOT_KEYS.search(rule["id"])
            and not re.fullmatch("[a-z]+", found["prefix"])
        ):
            rest = (found["flags"] or "") + found["rest"]
            if "|" not in re.sub(r"\(\?:.*?\)", "", rest):
                lines.append(f"{rule['id']}\t{found['prefix']}\t{rest}")
    return lines


def common_words() -> set[str]:
    """A cased vocabulary has in lower case only what is written so: words, and no names."""
    tokens = AutoTokenizer.from_pretrained("dslim/bert-base-NER").get_vocab()
    return {token for token in tokens if re.fullmatch("[a-z]{3,}", token)}


def given_names(words: set[str]) -> list[str]:
    """Names that are also English words are kept only if they are common in the United States."""
    names: set[str] = set()
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = importlib.import_module(f"faker.providers.person.{locale.name}").Provider
        for field in ("first_names", "first_romanized_names"):
            if isinstance(listed := getattr(provider, field, ()), dict | list | tuple):
                names.update(name for name in listed if name.isalpha() and name.istitle())
    common = set(en_US.Provider.first_names)
    return sorted(n for n in names if len(n) > 2 and (n.lower() not in words or n in common))


if __name__ == "__main__":
    (DATA / "key_formats.tsv").write_text("\n".join(key_formats(Path(sys.argv[1]))) + "\n", "utf-8")
    words = common_words()
    (DATA / "common_words.txt").write_text("\n".join(sorted(words)) + "\n", "utf-8")
    (DATA / "given_names.txt").write_text("\n".join(given_names(words)) + "\n", "utf-8")
