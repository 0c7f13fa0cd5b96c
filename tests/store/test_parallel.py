"""The local pool behind every pass over the store."""

import os
import signal
import sys

import psutil
import pytest

from swapgate_core.config import load_config
from swapgate_core.errors import SwapgateError, UsageError
from swapgate_core.parallel import open_mapper
from swapgate_core.worker import SIZE


def mapped(work, items):
    with open_mapper(load_config()) as mapper:
        return list(mapper(work, items))


def refuse(item):
    raise UsageError(f"No {item}", "Try another.")


def die_halfway_through_a_reply(item):
    os.write(sys.stdin.fileno(), SIZE.pack(1000) + b"half")
    os.kill(os.getpid(), signal.SIGKILL)


def test_results_keep_their_order_when_the_work_changes():
    before = psutil.Process().children()
    with open_mapper(load_config()) as mapper:
        pairs = zip(mapper(str, range(50)), mapper(bytes, range(0, 10**7, 200_000)), strict=True)
        assert [(text, len(data)) for text, data in pairs] == [
            (str(n), n * 200_000) for n in range(50)
        ]
    assert set(psutil.Process().children()) <= set(before)


def test_an_error_in_a_worker_keeps_its_kind_and_remedy():
    with pytest.raises(UsageError, match=r"No 0\. Try another"):
        mapped(refuse, range(8))


def test_a_worker_that_is_killed_while_it_replies_is_an_error_and_no_hang():
    with pytest.raises(SwapgateError, match="worker process was killed"):
        mapped(die_halfway_through_a_reply, range(8))
