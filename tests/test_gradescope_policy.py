"""The late penalty and the limit on looks, from Gradescope's metadata."""

import msgspec
import pytest
from fast_assignment import write_files
from gradescope_course import make_metadata

from autograder.assignment.settings import Gradescope, Settings, read_settings
from autograder.errors import UsageError
from autograder.platforms.policy import SubmissionMetadata, SubmissionPolicy


def make_policy(metadata, **settings):
    return SubmissionPolicy(
        Settings(gradescope=Gradescope(**settings)), msgspec.convert(metadata, SubmissionMetadata, strict=False)
    )


def grade_ten_points(policy):
    return policy.build_graded_results({"score": 10, "tests": [], "output": "", "extra_data": {}}, "after_published")


@pytest.mark.parametrize(
    ("hours", "extensions", "score"),
    [(0.25, [0], 10), (0.26, [0], 7), (24.25, [0], 7), (25, [0], 4), (99, [0], 0), (25, [0, 48], 10), (1, [], 7)],
)
def test_lateness_counts_days_begun_after_the_students_own_due_date(hours, extensions, score):
    metadata = make_metadata(hours, extensions=extensions)
    assert grade_ten_points(make_policy(metadata, late_penalty_per_day=0.3, late_grace_minutes=15))["score"] == score
    assert grade_ten_points(make_policy(metadata))["score"] == 10


def test_only_results_that_were_shown_use_up_looks():
    history = []
    for hours, is_graded in enumerate([False, True, False, False, True]):
        policy = make_policy(make_metadata(hours, history), looks=2)
        assert not policy.check_rate_limit()
        history.append(
            (
                hours,
                grade_ten_points(policy) if is_graded else policy.build_ungraded_results("grader error", "It failed."),
            )
        )
    assert [results["score"] for _, results in history] == [0, 10, 10, 10, 10]
    assert make_policy(make_metadata(24.9, history), looks=2).check_rate_limit()
    assert not make_policy(make_metadata(25, history), looks=2).check_rate_limit()
    assert not make_policy(make_metadata(3.5, history), looks=2).check_rate_limit(), (
        "a regrade must not count later attempts"
    )
    metadata = make_metadata(5, history[-1:])
    metadata["previous_submissions"][0]["autograder_error"] = True
    assert not make_policy(metadata, looks=1).check_rate_limit()


def test_a_run_that_gradescope_failed_turns_no_free_attempt_into_a_look():
    metadata = make_metadata(3, [(hours, {"score": 0, "tests": []}) for hours in range(3)])
    for earlier in metadata["previous_submissions"]:
        earlier["results"] = None
    max(metadata["previous_submissions"], key=lambda earlier: earlier["submission_time"])["autograder_error"] = True
    assert not make_policy(metadata, looks=1).check_rate_limit()


def test_an_earlier_score_without_its_results_stands_and_stays_hidden():
    metadata = make_metadata(1, [(0, {"score": 7.5, "tests": []})])
    metadata["previous_submissions"][0]["results"] = None
    results = make_policy(metadata, looks=1).build_ungraded_results("out of looks", "")
    assert (results["score"], [test["visibility"] for test in results["tests"]]) == (7.5, ["after_published"])


def test_a_penalty_written_as_a_percentage_is_refused(tmp_path):
    write_files(tmp_path, {"assignment.toml": "[gradescope]\nlate_penalty_per_day = 10"})
    with pytest.raises(UsageError, match=r"write 0\.1"):
        read_settings(tmp_path / "assignment.toml")
