import pytest

from swapgate_core.config import load_config


@pytest.fixture
def config(project):
    return load_config()
