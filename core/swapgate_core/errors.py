"""The one error tree, with the exit, HTTP and gRPC code of each branch.

SwapgateError
├── UsageError          flags, settings or files named by the person at the keyboard
├── InputError          data that can never be accepted, however often it is sent
│   └── TooLargeError
├── UnauthenticatedError
├── ForbiddenError
├── NotFoundError
├── StoreError          the store cannot do this now; senders retry
│   └── StoreLockedError
├── SuiteError
└── InvalidReceiptError

Modules add leaves of their own where a caller tells them apart.
"""

from __future__ import annotations

from enum import IntEnum
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from pydantic import ValidationError


class Exit(IntEnum):
    PASS = 0
    ERROR = 1
    FAIL = 2
    INCONCLUSIVE = 3


class SwapgateError(Exception):
    """What went wrong and what to do about it.

    The default codes are ones that OTLP senders retry: 500 and INTERNAL would lose the batch.
    """

    exit_code: ClassVar[Exit] = Exit.ERROR
    http_status: ClassVar[int] = 503
    grpc_status: ClassVar[str] = "UNAVAILABLE"

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(problem, remedy)
        self.problem = problem
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.problem.rstrip('.')}. {self.remedy}" if self.remedy else self.problem


class UsageError(SwapgateError):
    http_status, grpc_status = 400, "INVALID_ARGUMENT"


class InputError(SwapgateError):
    http_status, grpc_status = 400, "INVALID_ARGUMENT"


class TooLargeError(InputError):
    http_status, grpc_status = 413, "RESOURCE_EXHAUSTED"


class UnauthenticatedError(SwapgateError):
    http_status, grpc_status = 401, "UNAUTHENTICATED"


class ForbiddenError(SwapgateError):
    http_status, grpc_status = 403, "PERMISSION_DENIED"


class NotFoundError(SwapgateError):
    http_status, grpc_status = 404, "NOT_FOUND"


class StoreError(SwapgateError):
    pass


class StoreLockedError(StoreError):
    pass


class SuiteError(SwapgateError):
    http_status, grpc_status = 400, "INVALID_ARGUMENT"


class InvalidReceiptError(SwapgateError):
    exit_code = Exit.FAIL
    http_status, grpc_status = 400, "INVALID_ARGUMENT"


def describe_invalid(error: ValidationError, most: int = 5) -> str:
    """Name the keys that a model refused. Values are left out, since they may be secrets."""
    faults = []
    for fault in error.errors()[:most]:
        key = ".".join(map(str, fault["loc"]))
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            faults.append(f"unknown key {key}")
        else:
            faults.append(f"{key}: {message}" if key else message)
    if error.error_count() > most:
        faults.append(f"and {error.error_count() - most} more")
    return "; ".join(faults)
