"""Writing to a store, whether or not a collector holds it."""

from swapgate_daemon.control.sink import Sink, open_sink, running_collector

__all__ = ["Sink", "open_sink", "running_collector"]
