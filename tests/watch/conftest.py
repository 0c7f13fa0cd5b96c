import shutil

import pytest

from tests.support.project import Project
from tests.support.watched import day_of_calls


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("recorded"))
    project.capture(day_of_calls(0, 800, "old"))
    project.run("build-evals", "--out", "suite.yaml", "--cases", "120")
    project.run("approve", "suite.yaml", "--by", "tester")
    return project


@pytest.fixture
def swapped(recorded, project):
    shutil.copytree(recorded.root, project.root, dirs_exist_ok=True)
    return project
