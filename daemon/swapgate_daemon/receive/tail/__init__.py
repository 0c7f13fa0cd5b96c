"""Following log files, with each record stored exactly once."""

from swapgate_daemon.receive.tail.follower import Follower
from swapgate_daemon.receive.tail.pattern import Pattern
from swapgate_daemon.receive.tail.watch import tailing

__all__ = ["Follower", "Pattern", "tailing"]
