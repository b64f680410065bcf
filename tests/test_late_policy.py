"""The late policy, from assignment.toml to a `Lateness`, and the total that follows from it."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.assignment.settings import read_settings
from autograder.errors import UsageError
from autograder.grading.late_policy import LatePolicy
from autograder.results import Adjustment, Lateness, Result, WrittenResult

NEW_YORK = 'due = 2030-03-09 17:00:00\ntimezone = "America/New_York"'  # the day before daylight saving time begins


@pytest.fixture
def read_policy(tmp_path):
    def read_policy(late_table):
        (tmp_path / "assignment.toml").write_text(f"[late]\n{late_table}", encoding="utf-8")
        return LatePolicy.from_settings(read_settings(tmp_path / "assignment.toml"))

    return read_policy


@pytest.mark.parametrize(
    ("late_table", "submitted_at", "extension_days", "expected_days"),
    [
        ("due = 2030-01-31", "2030-01-31 23:59:59", 0, 0),
        ('due = "2030-01-31"', "2030-02-01 00:00:00", 0, 1),
        ('due = "2030-01-31 17:00"\ngrace_minutes = 15', "2030-01-31 17:15", 0, 0),
        ('due = "2030-01-31 17:00"\ngrace_minutes = 15', "2030-02-01 17:16", 0, 2),
        ("due = 2030-01-31 17:00:00", "2030-02-01 05:00", 0.5, 0),
        ("due = 2030-01-31 17:00:00-05:00", "2030-01-31 22:00Z", 0, 0),
        ("due = 2030-01-31 17:00:00-05:00", "2030-01-31 17:01", 0, 1),
        (NEW_YORK, "2030-03-09 22:00Z", 0, 0),
        (NEW_YORK, "2030-03-10 21:00Z", 1, 0),
        (NEW_YORK, "2030-03-10 21:01Z", 1, 1),
        ("penalty_per_day = 0.5", "2030-03-10 21:01Z", 0, 0),
    ],
)
def test_days_late(read_policy, late_table, submitted_at, extension_days, expected_days):
    lateness = read_policy(late_table).assess_lateness(datetime.fromisoformat(submitted_at), extension_days)
    assert lateness == (Lateness(expected_days) if expected_days else None)


@pytest.mark.parametrize(("setting", "expected"), [("", 1), ("penalty_per_day = 0.1", 0.3), ("penalty_per_day = 0", 0)])
def test_the_gradescope_penalty_is_the_default(read_policy, setting, expected):
    policy = read_policy(f"due = 2030-01-01\n{setting}\n[gradescope]\nlate_penalty_per_day = 0.4")
    assert policy.assess_lateness(datetime(2030, 1, 4, 12)) == Lateness(3, expected)


@pytest.mark.parametrize(
    ("late_table", "message"),
    [
        ('due = "Friday"', "`late.due` must be a date and time"),
        ("due = 17:00:00", "`late.due` must be a date and time"),
        ("penalty_per_day = 10", "write 0.1 for 10%"),
        ("due = 2030-01-31", "`late.due` has no time zone"),
        ('due = 2030-01-31\ntimezone = "Eastern"', "`Eastern` is not a time zone"),
    ],
)
def test_an_unclear_setting_is_a_usage_error(read_policy, late_table, message):
    with pytest.raises(UsageError, match=message):
        read_policy(late_table).assess_lateness(datetime.fromisoformat("2030-02-01 12:00Z"))


@given(
    score=st.integers(0, 10),
    fraction=st.sampled_from([0, 0.25, 1]),
    changes=st.lists(st.integers(-12, 12), max_size=3),
    bonus=st.integers(0, 3),
)
def test_the_total_takes_the_penalty_then_adjustments_then_bonuses(score, fraction, changes, bonus):
    adjustments = Adjustment("bonus", bonus), *(Adjustment("adjustment", points) for points in changes)
    written = WrittenResult("essay", "", 10, override=score)
    result = Result("graded", (), (written,), lateness=Lateness(1, fraction), adjustments=adjustments)
    assert result.total == min(max(score * (1 - fraction) + sum(changes), 0), 10) + bonus
