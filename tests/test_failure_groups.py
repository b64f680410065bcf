"""Groups of failures, from results that are built by hand."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.analysis.failures import Symptom, group_failures
from autograder.gradebook.analysis_tables import format_groups_csv
from autograder.reports.symptoms import render_symptom
from autograder.results import CheckResult, QuestionResult


def make_failure(call="f(0)", outcome="failed", fingerprint="a", substituted_names=(), **fields):
    check = CheckResult("test", "It works.", 1, False, outcome, call, **fields)
    return QuestionResult("f", (check,), substituted_names=substituted_names, fingerprint=fingerprint)


def build_groups(*questions):
    return group_failures((f"s{index}", question) for index, question in enumerate(questions))


def list_statements(*questions):
    return [render_symptom(group.symptom, len(group.members)).striptags() for group in build_groups(*questions)]


def test_each_statement_says_only_what_its_members_share():
    assert list_statements(
        *[make_failure(outcome="not started")] * 3,
        make_failure(exception="IndexError", message="at line 1"),
        make_failure(exception="IndexError", message="at line 2"),
        make_failure("f(7)", interruption="terminated"),
        make_failure("f(8)", interruption="terminated"),
        make_failure("f(1)", exception="IndexError"),
        make_failure(exception="IndexError", substituted_names=("g",)),
        make_failure(actual="None", expected="0"),
        make_failure(actual="None", expected="0", actual_role="the last item"),
        make_failure(message="changed its argument"),
        make_failure("", message="is too noisy"),
        make_failure(outcome="passed"),
        make_failure(outcome="error"),
    ) == [
        "2 students raise IndexError on f(0)",
        "2 students are stopped by a limit or a crash",
        "1 student raises IndexError on f(1)",
        "1 student raises IndexError on f(0), with the solution's g",
        "1 student gives None on f(0) (expected 0)",
        "1 student gives None as the last item on f(0) (expected 0)",
        "1 student fails on f(0): changed its argument",
        "1 student fails “It works”: is too noisy",
        "3 students have not started",
    ]


@pytest.mark.parametrize(("actual", "group_count"), [("[1, 2, 3]", 1), ("[1, ..., 3]", 2)])
def test_abbreviated_values_are_equal_only_with_equal_behavior(actual, group_count):
    assert len(build_groups(*(make_failure(actual=actual, fingerprint=each) for each in "ab"))) == group_count


def test_unknown_behavior_is_identical_to_none():
    [group] = build_groups(*(make_failure(actual="1", fingerprint=each) for each in ["", "", "a", "b", "b"]))
    assert [[member.student for member in each] for each in group.subgroups] == [["s3", "s4"], ["s0"], ["s1"], ["s2"]]
    assert group.typical_member.student == "s3"


def test_scattered_failures_are_merged_no_more_than_needed():
    scattered = [make_failure(f"f({number})", exception="KeyError") for number in range(20)]
    statements = list_statements(*scattered, make_failure(actual="1"), make_failure(actual="2"))
    assert statements == ["20 students raise KeyError", "1 student gives 1 on f(0)", "1 student gives 2 on f(0)"]


@settings(max_examples=30)
@given(
    st.lists(
        st.builds(
            make_failure,
            call=st.sampled_from([f"f({number})" for number in range(6)]),
            exception=st.sampled_from(["", "", "KeyError", "TypeError"]),
            actual=st.sampled_from(["", "1", "2", "..."]),
            message=st.sampled_from("ab"),
            fingerprint=st.sampled_from(["", "a", "b"]),
            substituted_names=st.sampled_from([(), ("g",)]),
        ),
        min_size=25,
        max_size=40,
    )
)
def test_groups_partition_the_students_and_hold_for_each(questions):
    groups = build_groups(*questions)
    assert sorted(int(member.student[1:]) for group in groups for member in group.members) == [*range(len(questions))]
    for group in groups:
        for member in group.members:
            [check] = member.question.checks
            assert group.symptom.substituted_names == member.question.substituted_names
            for name in ("call", "exception", "actual", "message"):
                assert getattr(group.symptom, name) in ("", getattr(check, name))


def test_values_stay_text_in_a_page_and_in_a_spreadsheet():
    assert "<b>" not in render_symptom(Symptom("value", "<b>", actual="<b>", message="<b>"), 1)
    text = format_groups_csv(group_failures([("=ann", make_failure("-a\nf(a)", actual="=1"))]))
    assert [*csv.reader(io.StringIO(text))][1] == ["f", "1", "'=ann", "'-a\nf(a)", "gives =1"]
