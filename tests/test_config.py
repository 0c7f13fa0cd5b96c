import re
from datetime import timedelta

import pytest

from swapgate_core.config import Config, load_config
from swapgate_core.errors import UsageError
from tests.support.project import REPOSITORY

EXAMPLE = (REPOSITORY / "config.example.toml").read_text()
SETTING = re.compile(r"^# (?=\w+ = |\[)", re.MULTILINE)


def test_the_example_loads_as_it_is_and_with_every_line_uncommented(project):
    defaults = load_config()
    assert load_config(project.write("example.toml", EXAMPLE)) == defaults
    full = load_config(project.write("full.toml", SETTING.sub("", EXAMPLE)))
    assert (full.jobs[0].candidate, full.models["local"].input_price) == ("local", 0)


def test_the_example_shows_the_real_defaults(project):
    sections = EXAMPLE.partition("# Named models")[0].splitlines()
    shown = SETTING.sub("", "\n".join(line for line in sections if "such as" not in line))
    defaults = load_config().model_dump()
    assert load_config(project.write("shown.toml", shown)).model_dump() == defaults


def test_the_example_names_every_setting():
    schema = Config.model_json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    assert [key for key in keys if not re.search(rf"# {key} = |[\[.]{key}[\].]", EXAMPLE)] == []


def test_a_flag_beats_a_variable_which_beats_the_file(project, monkeypatch):
    project.write(
        "swapgate.toml", "[gate]\nfail_under = 0.1\nmax_regression = 0.1\nconfidence = 0.9"
    )
    monkeypatch.setenv("SWAPGATE_GATE_FAIL_UNDER", "0.2")
    monkeypatch.setenv("SWAPGATE_GATE_MAX_REGRESSION", "0.2")
    gate = load_config(gate={"fail_under": "0.3", "max_regression": None}).gate
    assert (gate.fail_under, gate.max_regression, gate.confidence) == (0.3, 0.2, 0.9)


def test_paths_are_relative_to_the_file_that_names_them(project):
    path = project.write("etc/swapgate.toml", 'data_dir = "state"\n[archive]\nurl = "shared"')
    config = load_config(path)
    assert config.data_dir == project.root / "etc" / "state"
    assert config.archive.url == str(project.root / "etc" / "shared")


def test_a_file_saved_on_windows_reads_the_same(project):
    path = project.root / "swapgate.toml"
    path.write_bytes('\ufeff[store]\r\n\r\nretention = "30D"\r\n'.encode())
    assert load_config().store.retention == timedelta(days=30)


def test_other_spellings_mean_the_same(project):
    config = load_config(budget_usd="None", draft={"cases": "ALL"}, archive={"delay": "86400s"})
    assert (config.budget_usd, config.draft.cases) == ("none", "all")
    assert config.archive.delay == timedelta(days=1)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[gate]\nfail_undr = 0.5", "unknown key gate.fail_undr"),
        ("[gates]", "unknown key gates"),
        ("[gate]\nfail_under = 50", "gate.fail_under"),
        ("budget_usd = nan", "budget_usd"),
        ('[store]\nretention = "soon"', "not a duration"),
        ("[gate", "not valid TOML"),
        ("a = " + "9" * 5000, "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("[gate]\nmax_regression = true", "gate.max_regression: must be a number"),
        ("budget_usd = false", "budget_usd: must be a number"),
        ('budget_usd = "lots"', 'budget_usd: must be dollars, or "none". config'),
        ("[draft]\ncases = 0", 'draft.cases: must be a count from 1, "auto" or "all". config'),
        ('data_dir = "~no-such-user/x"', "data_dir: ~no-such-user is no known home"),
        ('[archive]\nurl = "~no-such-user/x"', "archive.url: ~no-such-user is no known home"),
        ('data_dir = "a\\u0000"', "data_dir: .*NUL"),
        ('[store]\nretention = "6M"', "minutes or months"),
        ('[store]\nretention = "6m"', "minutes, not months"),
        ('[store]\nretention = "0d"', "zero would erase everything"),
        ('[archive]\ndelay = "99999999999999d"', "longer than 200 years"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_refused_by_name(project, text, named):
    with pytest.raises(UsageError, match=named):
        load_config(project.write("swapgate.toml", text))
