"""The benchmark's shapes of traffic, small and in turn in each script."""

from itertools import cycle

import pytest

from benchmarks.clustering import score
from benchmarks.prompt_shapes import DEVELOPMENT, SCRIPTS


@pytest.mark.parametrize(("shape", "script"), list(zip(DEVELOPMENT, cycle(SCRIPTS))))
def test_templates_are_recovered(shape, script):
    assert score(DEVELOPMENT[shape], script, apps=4, most=60, seed=0) >= 0.9
