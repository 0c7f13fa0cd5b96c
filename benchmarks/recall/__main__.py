"""`python -m benchmarks.recall [--ner]` prints the share of each kind that is hidden whole.

`date` counts dates that should stay. It prints no sentence.
To keep the figures honest, do not tune rules on these files.
"""

from __future__ import annotations

import random
import re
import sys
import tomllib
from collections import Counter
from pathlib import Path

import phonenumbers
from stdnum import iban, luhn

from swapgate_core.config.redaction import RedactionConfig
from swapgate_core.files import random_key
from swapgate_core.redaction import PSEUDONYM, Redactor

_FOLDER = Path(__file__).parent
_VALUES = tomllib.loads((_FOLDER / "values.toml").read_text("utf-8"))
_SLOT = re.compile(r"\{(\w+)\}")
_REGIONS = """US GB DE FR ES IT NL BR MX IN CN JP KR AU NG ZA PL SE TR ID SG DK RU EG
PH""".split()  # noqa: SIM905
_FILLINGS = 20


def _digits(rng: random.Random, count: int) -> str:
    return "".join(rng.choices("0123456789", k=count))


def _phone(rng: random.Random) -> str:
    kind = rng.choice(
        [phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE]
    )
    number = phonenumbers.example_number_for_type(rng.choice(_REGIONS), kind)
    assert number and number.national_number
    number.national_number = int(str(number.national_number)[:-4] + _digits(rng, 4))
    national = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
    abroad = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)
    return rng.choice([national, national, re.sub(r"\D", "", national), abroad])


def _value(slot: str, rng: random.Random) -> str:
    card, account = "4" + _digits(rng, 14), _digits(rng, 18)
    generated = {
        "phone": _phone(rng),
        "email": f"{_digits(rng, 3)}.box@mail.example",
        "card": card + luhn.calc_check_digit(card),
        "iban": iban.format("DE" + iban.calc_check_digits("DE00" + account) + account),
        "ip": ".".join(str(rng.randint(11, 120)) for _ in range(4)),
        "ssn": f"{rng.randint(100, 665)}-{rng.randint(10, 99)}-{rng.randint(1000, 9999)}",
        "name": f"{rng.choice(_VALUES['first'])} {rng.choice(_VALUES['last'])}",
    }
    return generated.get(slot) or str(rng.choice(_VALUES[slot]))


def main() -> None:
    rng, texts, planted = random.Random(0), [], []
    for line in (_FOLDER / "sentences.txt").read_text("utf-8").splitlines() * _FILLINGS:
        values = {slot: _value(slot, rng) for slot in _SLOT.findall(line)}
        text = line.replace("⏎", "\n")
        for slot, value in values.items():
            text = text.replace(f"{{{slot}}}", value)
        texts.append(text)
        planted.append((line, values))
    redactor = Redactor(RedactionConfig(), random_key())
    if "--ner" in sys.argv:
        from swapgate_core.redaction.ner import EntityModel

        redacted = redactor.texts(texts, EntityModel(RedactionConfig().ner_model))
    else:
        redacted = list(map(redactor.text, texts))
    hidden, total = Counter[str](), Counter[str]()
    for (line, values), text in zip(planted, redacted, strict=True):
        left = Counter(re.findall(r"\w+", PSEUDONYM.sub(" ", text)))
        left -= Counter(re.findall(r"\w+", _SLOT.sub(" ", line)))
        for slot, value in values.items():
            kind = "name" if slot in ("first", "last") else slot
            total[kind] += 1
            hidden[kind] += not any(
                left[word] for word in re.findall(r"\w{2,}", value) if word != "the"
            )
    for kind, count in total.items():
        print(f"{kind:8} {hidden[kind] / count:.3f} of {count}")


if __name__ == "__main__":
    main()
