"""Who may talk to the collector."""

from __future__ import annotations

import ssl

from pydantic import SecretStr

from swapgate_core.config.collector import CollectorConfig
from swapgate_core.errors import ForbiddenError, UsageError
from swapgate_core.web import Tls, check_bearer, is_loopback, split_address


class Access:
    """Refuses unsafe settings when it is made, before anything listens."""

    def __init__(self, settings: CollectorConfig) -> None:
        for address in (settings.grpc, settings.http):
            if not is_loopback(split_address(address)[0]) and settings.token is None:
                raise UsageError(
                    f"{address} is not a loopback address, so senders need a bearer token",
                    "Set SWAPGATE_COLLECTOR_TOKEN to a long random value.",
                )
        self.tls = _tls(settings)
        self.has_token = settings.token is not None
        self._token, self._read_token = settings.token, settings.read_token

    def check_sender(self, authorization: str | None) -> None:
        _check(authorization, self._token)

    def check_reader(self, authorization: str | None) -> None:
        # A collector with a token is reachable by strangers, directly or through a proxy.
        if self.has_token and self._read_token is None:
            raise ForbiddenError(
                "This collector does not serve receipts", "Set SWAPGATE_COLLECTOR_READ_TOKEN."
            )
        _check(authorization, self._read_token)


def _check(authorization: str | None, token: SecretStr | None) -> None:
    if token is not None:
        check_bearer(authorization, token.get_secret_value())


def _tls(settings: CollectorConfig) -> Tls | None:
    cert, key = settings.tls_cert, settings.tls_key
    if not (cert or key):
        return None
    if not (cert and key):
        raise UsageError("TLS needs both tls_cert and tls_key in [collector]")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, password="")
    except OSError as error:
        raise UsageError(
            f"Cannot use {cert} and {key} for TLS: {error.strerror}",
            "They must be a PEM certificate chain and its unencrypted key.",
        ) from error
    return Tls(cert, key)
