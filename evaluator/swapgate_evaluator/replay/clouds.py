"""Finding a cloud's endpoint, and signing in to it with its maker's credential library."""

from __future__ import annotations

import asyncio
import importlib.util
import os
import re
import time
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from swapgate_core.config.replay import ModelConfig
from swapgate_core.errors import UsageError

Headers = dict[str, str]

_RENEW_BEFORE_S = 300


class SignInError(Exception):
    """The cloud's library found no credentials, or could not renew them."""


class Cloud(ABC):
    """One model's credentials. The libraries block, so they are called in a thread."""

    extra: ClassVar[str]
    library: ClassVar[str]
    domains: ClassVar[tuple[str, ...]]
    remedy: ClassVar[str]

    def __init__(self, region: str | None) -> None:
        self._region = region
        self._turn = asyncio.Lock()
        self.secrets: set[str] = set()
        """What has been sent in confidence, and so might come back in an error."""

    @classmethod
    @abstractmethod
    def place(cls, entry: ModelConfig) -> dict[str, str]:
        """The fields of a host's base URL."""

    @classmethod
    def region(cls, entry: ModelConfig) -> str | None:
        return None

    @classmethod
    def load(cls, module: str = "") -> Any:
        try:
            return importlib.import_module(module or cls.library)
        except ImportError:
            raise UsageError(
                f"Signing in to this provider needs the {cls.extra} extra",
                f"Run pip install '.[{cls.extra}]' in a clone of swapgate.",
            ) from None

    @classmethod
    def require_library(cls) -> None:
        cls.load()

    async def headers(self, url: str, headers: Headers, body: bytes) -> Headers:
        async with self._turn:
            try:
                return await asyncio.to_thread(self._sign, url, headers, body)
            except Exception as error:  # each library has its own tree, and runs other programs
                raise SignInError(str(error) or type(error).__name__) from error

    @abstractmethod
    def _sign(self, url: str, headers: Headers, body: bytes) -> Headers: ...


class Aws(Cloud):
    extra, library, domains = "bedrock", "botocore.session", (".amazonaws.com",)
    remedy = "Sign in to AWS, or set AWS_BEARER_TOKEN_BEDROCK"
    _credentials: Any = None

    @classmethod
    def region(cls, entry: ModelConfig) -> str:
        region = entry.region or _variable("AWS_REGION", "AWS_DEFAULT_REGION")
        if not region and importlib.util.find_spec("botocore"):
            region = cls.load().get_session().get_config_variable("region")
        return _required(region, "An AWS region", "AWS_REGION, or region under [models]")

    @classmethod
    def place(cls, entry: ModelConfig) -> dict[str, str]:
        return {"region": cls.region(entry)}

    def _sign(self, url: str, headers: Headers, body: bytes) -> Headers:
        self._credentials = self._credentials or self.load().get_session().get_credentials()
        if self._credentials is None:
            raise LookupError("No AWS credentials were found")
        current = self._credentials.get_frozen_credentials()
        self.secrets.update(filter(None, [current.access_key, current.token]))
        request = self.load("botocore.awsrequest").AWSRequest("POST", url, headers, body)
        self.load("botocore.auth").SigV4Auth(current, "bedrock", self._region).add_auth(request)
        return dict(request.headers)


class Google(Cloud):
    extra, library, domains = "vertex", "google.auth.transport.requests", (".googleapis.com",)
    remedy = "Run gcloud auth application-default login, or set GOOGLE_APPLICATION_CREDENTIALS"
    _credentials: Any = None

    @classmethod
    def place(cls, entry: ModelConfig) -> dict[str, str]:
        project = _required(
            entry.project or _variable("GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID"),
            "A Google Cloud project",
            "GOOGLE_CLOUD_PROJECT, or project under [models]",
        )
        region = entry.region or _variable("GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION") or "global"
        region = _required(region, "A Google Cloud region", "region under [models]")
        hosts = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
        host = hosts.get(region, f"{region}-aiplatform")
        return {
            "location": f"https://{host}.googleapis.com/v1/projects/{project}/locations/{region}"
        }

    def _sign(self, url: str, headers: Headers, body: bytes) -> Headers:
        if self._credentials is None:
            scopes = ["https://www.googleapis.com/auth/cloud-platform"]
            self._credentials, _ = self.load("google.auth").default(scopes)
        if not self._credentials.valid:
            self._credentials.refresh(self.load().Request())
        self.secrets.add(self._credentials.token)
        signed = dict(headers)
        self._credentials.apply(signed)
        return signed


class Azure(Cloud):
    extra, library = "azure", "azure.identity"
    domains = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")
    remedy = "Run az login, or set AZURE_OPENAI_API_KEY"
    _token: Any = None

    @classmethod
    def place(cls, entry: ModelConfig) -> dict[str, str]:
        if not (endpoint := _variable("AZURE_OPENAI_ENDPOINT")):
            raise UsageError(
                "The Azure resource is not known",
                "Set AZURE_OPENAI_ENDPOINT, or base_url under [models].",
            )
        return {"endpoint": endpoint.rstrip("/").removesuffix("/v1").removesuffix("/openai")}

    @classmethod
    def require_library(cls) -> None:
        if not _variable("AZURE_OPENAI_AD_TOKEN"):
            cls.load()

    def _sign(self, url: str, headers: Headers, body: bytes) -> Headers:
        if not (token := _variable("AZURE_OPENAI_AD_TOKEN")):
            if self._token is None or self._token.expires_on < time.time() + _RENEW_BEFORE_S:
                with self.load().DefaultAzureCredential() as credential:
                    self._token = credential.get_token(
                        "https://cognitiveservices.azure.com/.default"
                    )
            token = self._token.token
        self.secrets.add(token)
        return headers | {"authorization": f"Bearer {token}"}


CLOUDS: dict[str, type[Cloud]] = {"aws": Aws, "azure": Azure, "google": Google}


def _variable(*names: str) -> str | None:
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), None)


def _required(value: str | None, what: str, where: str) -> str:
    """It becomes part of a URL, so it must be only a name."""
    if not value or not re.fullmatch(r"[\w.:-]+", value):
        raise UsageError(f"{what} is needed", f"Set {where}.")
    return value
