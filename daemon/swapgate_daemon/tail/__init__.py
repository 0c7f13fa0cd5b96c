"""Following log files, with each record stored exactly once."""

from swapgate_daemon.tail.follower import Follower
from swapgate_daemon.tail.pattern import Pattern
from swapgate_daemon.tail.watch import tailing

__all__ = ["Follower", "Pattern", "tailing"]
