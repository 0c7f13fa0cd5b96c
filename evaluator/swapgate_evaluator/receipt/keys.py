"""The keys that sign receipts and check them."""

from __future__ import annotations

import hashlib
import hmac
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from swapgate_core.datadir import DataDir
from swapgate_core.errors import UsageError
from swapgate_core.files import ensure_secret, random_key, read_text
from swapgate_core.history import read_ledger
from swapgate_evaluator.receipt.model import Scheme, Signature

HMAC_KEY_FILE = "receipt-hmac.key"
ED25519_KEY_FILE = "receipt-ed25519.key"
_SHORTEST_SECRET = 32
_PEM = serialization.Encoding.PEM


@dataclass(frozen=True)
class SharedKey:
    scheme: ClassVar[Scheme] = "hmac-sha256"
    secret: bytes = field(repr=False)

    @classmethod
    def read(cls, path: Path) -> SharedKey:
        text = read_text(path).strip()
        if len(text) < _SHORTEST_SECRET or "-----BEGIN" in text:
            raise UsageError(
                f"{path} is not an HMAC key",
                f"One has {_SHORTEST_SECRET} characters or more. A PEM file goes to --public-key.",
            )
        return cls(text.encode())

    @property
    def id(self) -> str:
        return self.sign(b"key id")[:8].hex()

    def sign(self, message: bytes) -> bytes:
        return hmac.digest(self.secret, message, "sha256")

    def accepts(self, message: bytes, signature: bytes) -> bool:
        return hmac.compare_digest(self.sign(message), signature)


@dataclass(frozen=True)
class PublicKey:
    scheme: ClassVar[Scheme] = "ed25519"
    key: Ed25519PublicKey

    @classmethod
    def read(cls, path: Path) -> PublicKey:
        try:
            key = serialization.load_pem_public_key(read_text(path).encode())
        except (ValueError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, Ed25519PublicKey):
            raise UsageError(
                f"{path} is not an Ed25519 public key in PEM form",
                "`swapgate public-key` prints it where the receipts are signed.",
            )
        return cls(key)

    @property
    def id(self) -> str:
        return hashlib.sha256(self.key.public_bytes_raw()).digest()[:8].hex()

    @property
    def pem(self) -> str:
        return self.key.public_bytes(_PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()

    def accepts(self, message: bytes, signature: bytes) -> bool:
        try:
            self.key.verify(signature, message)
        except InvalidSignature:
            return False
        return True


Key = SharedKey | PublicKey


class Signer:
    """The data folder's two keys, made on first use."""

    def __init__(self, data: DataDir, *, replace_lost: bool = False) -> None:
        paths = data.keys / HMAC_KEY_FILE, data.keys / ED25519_KEY_FILE
        lost = [path for path in paths if not path.exists()]
        if lost and not replace_lost and read_ledger(data).receipts:
            raise UsageError(
                f"{lost[0]} is missing, and earlier receipts were signed with it",
                "Restore it. Or run `swapgate public-key --new`, and give verifiers the new key.",
            )
        # With no line end, the file's bytes are the key for a verifier that does not trim them.
        ensure_secret(data.create().keys / HMAC_KEY_FILE, lambda: random_key().strip())
        ensure_secret(data.keys / ED25519_KEY_FILE, _new_private_key)
        self._private = _read_private_key(data.keys / ED25519_KEY_FILE)
        self.shared = SharedKey.read(data.keys / HMAC_KEY_FILE)
        self.public = PublicKey(self._private.public_key())

    def sign(self, content_hash: str) -> list[Signature]:
        message = content_hash.encode()
        signed: list[tuple[Key, bytes]] = [
            (self.shared, self.shared.sign(message)),
            (self.public, self._private.sign(message)),
        ]
        return [Signature(scheme=k.scheme, key_id=k.id, value=value.hex()) for k, value in signed]


def trusted_keys(
    data: DataDir, key: Path | None = None, public_key: Path | None = None
) -> list[Key]:
    """The keys that are named, and only those, or else the data folder's. Never creates one."""
    keys: list[Key] = []
    if not (key or public_key):
        if (private := data.keys / ED25519_KEY_FILE).exists():
            keys.append(PublicKey(_read_private_key(private).public_key()))
        if (shared := data.keys / HMAC_KEY_FILE).exists():
            key = shared
    if public_key:
        keys.append(PublicKey.read(public_key))
    if key:
        keys.append(SharedKey.read(key))
    if not keys:
        raise UsageError(
            f"There is no signing key in {data.keys}", "Name one with --public-key or --key."
        )
    return keys


def _new_private_key() -> bytes:
    return Ed25519PrivateKey.generate().private_bytes(
        _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def _read_private_key(path: Path) -> Ed25519PrivateKey:
    try:
        key = serialization.load_pem_private_key(read_text(path).encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise UsageError(
            f"{path} is not an unencrypted Ed25519 private key in PEM form",
            "Restore it, or move it away and run `swapgate public-key --new`.",
        )
    return key
