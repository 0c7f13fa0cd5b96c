import pytest

from tests.receipts.conftest import node  # noqa: F401
from tests.support.swaps import open_team


@pytest.fixture
def team(project):
    with open_team(project) as opened:
        yield opened
