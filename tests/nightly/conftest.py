import pytest

from tests.support.nightly import open_site


@pytest.fixture
def site(project):
    with open_site(project) as opened:
        yield opened
