"""`swapgate redact --store`, and a store whose key is lost."""

from tests.support.traffic import logged_call

ASKED = "My name is Ingrid Halvorsen and my car is KA01MJ2022. Order {}"


def stored_bytes(project):
    return b"".join(path.read_bytes() for path in project.data.rglob("*") if path.is_file())


def test_rows_stored_under_older_rules_are_rewritten_with_no_byte_left(project):
    calls = (logged_call(n, ASKED.format(n), "Sorry, Ms Halvorsen") for n in range(3))
    project.capture(calls, "--redact", "none")
    assert "default: 3." in project.run("redact", "--store").stdout
    assert "Halvorsen" not in str(project.query("from traces"))
    assert b"Halvorsen" not in stored_bytes(project)
    assert "dpdp-strict: 3." in project.run("redact", "--store", "--profile", "dpdp-strict").stdout
    assert "KA01MJ2022" not in str(project.query("from traces"))
    assert "dpdp-strict: 0." in project.run("redact", "--store").stdout


def test_a_lost_key_is_never_replaced_even_if_the_database_is_lost_too(project):
    project.capture([logged_call(1, "hi", "ok")])
    key = project.data / "keys" / "pseudonym.key"
    key.unlink()
    assert "is missing" in project.run("redact", "--store", code=None).stderr
    assert "will not match" in project.run("redact", stdin="a@example.com").stderr
    (project.data / "live.duckdb").unlink()
    refused = project.run("capture", "--from", "litellm", "-", stdin="{}\n", code=None)
    assert refused.returncode and not key.exists()
