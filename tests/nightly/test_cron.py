from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import swapgate
from swapgate_core.config.jobs import JobConfig
from tests.support.nightly import JOB


def job(cron, zone):
    return JobConfig.model_validate(JOB | {"cron": cron, "timezone": zone})


@pytest.mark.parametrize(
    ("cron", "zone", "times"),
    [
        ("@daily", "utc", ["2027-01-01T12:00", "2027-01-02T00:00"]),
        ("0 3 * * *", "Asia/Kolkata", ["2027-01-01T12:00", "2027-01-01T21:30"]),
        # 02:30 does not exist on 28 March, and comes twice on 31 October.
        (
            "30 2 * * *",
            "Europe/Berlin",
            ["2027-03-27T01:30", "2027-03-28T01:00", "2027-03-29T00:30"],
        ),
        (
            "30 2 * * *",
            "Europe/Berlin",
            ["2027-10-30T00:30", "2027-10-31T00:30", "2027-11-01T01:30"],
        ),
        ("30 2 * * *", "Europe/Berlin", ["2027-10-31T01:10", "2027-11-01T01:30"]),
        ("@hourly", "Europe/Berlin", ["2027-10-31T00:00", "2027-10-31T01:00", "2027-10-31T02:00"]),
    ],
)
def test_times_follow_the_zone(cron, zone, times):
    moments = [datetime.fromisoformat(time + "Z") for time in times]
    assert [job(cron, zone).next_after(moment) for moment in moments[:-1]] == moments[1:]


@given(
    st.datetimes(datetime(2027, 1, 1), datetime(2029, 1, 1), timezones=st.just(UTC)),
    st.sampled_from(["America/Santiago", "Australia/Lord_Howe", "Europe/London"]),
    st.integers(0, 23),
)
def test_a_daily_job_is_always_due_within_a_long_day(moment, zone, hour):
    wait = job(f"15 {hour} * * *", zone).next_after(moment) - moment
    assert timedelta(0) < wait <= timedelta(hours=25)


@pytest.mark.parametrize(
    ("jobs", "message"),
    [
        ([{"cron": "61 * * * *"}], "jobs.0.cron: bad minute"),
        ([{"cron": "0 0 30 2 *"}], "jobs.0.cron: bad day"),
        ([{"timezone": "Europe"}], "no such zone"),
        ([{"timezone": "../x"}], "no such zone"),
        ([{"name": "../x"}], "jobs.0.name"),
        ([{}, {"name": "Nightly"}], "same name"),
        ([{"webhook_url": "http://a", "webhook_url_env": "A"}], "not both"),
    ],
)
def test_a_bad_job_is_refused_by_key(jobs, message):
    with pytest.raises(swapgate.UsageError, match=message):
        swapgate.load_config(jobs=[JOB | job for job in jobs])
