"""The benchmark runner, at a scale too small for its figures to mean anything."""

import subprocess
import sys

from tests.support.project import REPOSITORY


def run(*arguments):
    command = [sys.executable, "-m", "benchmarks", "--scale", "0.0005", *map(str, arguments)]
    return subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, timeout=300)


def test_the_runner_prints_tables_and_goes_on_after_a_benchmark_that_fails(tmp_path):
    done = run("ingest", "endurance", "--peers", tmp_path)
    assert done.returncode == 1
    assert "Rotel is not in" in done.stderr
    assert done.stderr.endswith("These did not finish: ingest\n")
    assert "| Traffic | Spans | Spans/s |" in done.stdout
    assert "| All ten | 1,000 |" in done.stdout
