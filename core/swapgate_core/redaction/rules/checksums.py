"""Check digits. Each function takes ASCII with no separators, and letters as capitals."""

from __future__ import annotations

_DOUBLED = bytes.maketrans(b"0123456789", b"0246813579")
_VERHOEFF_STEP = (1, 5, 7, 6, 2, 8, 3, 0, 9, 4)


def luhn(digits: bytes) -> bool:
    total = sum(digits[::-2]) + sum(digits[-2::-2].translate(_DOUBLED))
    return (total - ord("0") * len(digits)) % 10 == 0


def verhoeff(digits: bytes) -> bool:
    check = 0
    for place, byte in enumerate(reversed(digits)):
        digit = byte - ord("0")
        for _ in range(place % 8):
            digit = _VERHOEFF_STEP[digit]
        # The product in the dihedral group D5: 0 to 4 are rotations and 5 to 9 reflections.
        turn = (check + digit if check < 5 else check - digit) % 5
        check = turn + 5 * ((check < 5) != (digit < 5))
    return check == 0


def iban(text: bytes) -> bool:
    """ISO 7064 MOD 97-10."""
    return int("".join(str(int(c, 36)) for c in (text[4:] + text[:4]).decode())) % 97 == 1


def gstin(text: bytes) -> bool:
    """Luhn in base 36."""
    products = (int(c, 36) * (1 + place % 2) for place, c in enumerate(text.decode()))
    return sum(sum(divmod(product, 36)) for product in products) % 36 == 0
