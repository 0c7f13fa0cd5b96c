import os
import signal

import pytest
from hypothesis import settings

from tests.support.project import Project

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

# A shell ignores Ctrl-C in what it starts in the background, and some tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """An empty working folder, with none of the developer's own settings or proxies."""
    for name in list(os.environ):
        if name.startswith(("SWAPGATE_", "OTEL_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)
