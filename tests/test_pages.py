"""The feedback page and the class report, on synthetic students."""

import html
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from autograder.reports.gradescope import build_results_json
from autograder.reports.pages import render_feedback_page, render_report_page
from autograder.reports.summary import ClassSummary, Distribution, PassRate, ReportRow
from autograder.results import (
    Adjustment,
    CheckResult,
    Lateness,
    Listing,
    QuestionResult,
    Result,
    SourceLocation,
    WrittenResult,
)

HOSTILE = "\"'></title></script><script>window.ran=1</script><img src=x onerror=window.ran=1>`<u>`{{7*7}}\u202e"


def make_question(id, public="passed", hidden=None, **fields):
    checks = (
        CheckResult("shape", "Has the right shape.", 2, False, public),
        CheckResult("values", "Uses every point.", 3, True, hidden or public, f"{id}(3)", "returned `[]`."),
    )
    return QuestionResult(id, checks, **fields)


def make_result(*questions, **fields):
    return Result("graded", questions, **fields)


def make_rows(*results):
    return [ReportRow(f"s{i}", f"Student {i}", f"s{i}", result) for i, result in enumerate(results)]


def extract_text(page, section=None):
    pattern = rf'id="{section}">(.*?)</section>' if section else "<body>(.*)</main>"
    body = re.search(pattern, page, re.DOTALL)[1]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


DROPS = make_question("folds", "passed", "failed", mistake="drops_remainder", hint="`n // k` rounds down.")
RIGHT = make_result(make_question("fit"), make_question("folds"))
WRONG = make_result(make_question("fit"), DROPS)
BLANK = make_result(make_question("fit", "not started"), make_question("folds", "not started"))
EMPTY = Result("empty", (make_question("fit", "error"), make_question("folds", "error")), message="No files.")
BROKEN = Result("grader error", (make_question("fit"), make_question("folds", "error")), staff_log="SECRET trace")
ESSAY = WrittenResult("why", "Why?", 4, "It fits the noise.")


def test_feedback_gives_the_cause_first_and_then_the_checks():
    marked = replace(DROPS, substituted_names=("fit",), override=4, comment="Close.")
    page = render_feedback_page("Folds", "s1", "Ada", make_result(marked, notes=("Cell 2 was skipped.",)))
    assert re.search(
        r"Ada .* 4 / 5 Cell 2 was skipped. ✗ folds 4 / 5 Uses every point. folds\(3\) returned \[\] . "
        r"Hint: n // k rounds down. Graded with a correct fit .* set this score. Comment: Close. "
        r"✓ Has the right shape. 2 / 2 ✗ Uses every point. hidden 0 / 3",
        extract_text(page),
    )
    assert "<code>n // k</code>" in page


@pytest.mark.parametrize("result", [EMPTY, BROKEN])
def test_an_ungraded_submission_never_reads_as_a_zero(result):
    page = render_feedback_page("Folds", "s1", "", result)
    assert "No score yet" in extract_text(page)
    assert f"graded: {result.status}" in extract_text(page)
    assert not re.search(r"\b0 /|✗|SECRET|href", page)


def test_an_instructors_mark_shows_on_an_ungraded_submission():
    result = replace(EMPTY, questions=(make_question("fit", "error", override=3, comment="Sent by email."),))
    assert re.search("fit 3 / 5 .* Sent by email", extract_text(render_feedback_page("Folds", "s1", "", result)))


def test_the_total_waits_for_written_marks():
    waiting = extract_text(render_feedback_page("Folds", "s1", "", replace(WRONG, written=(ESSAY,))))
    assert "7 / 10 for code" in waiting
    assert "not marked yet, out of 4" in waiting
    marked = replace(WRONG, written=(replace(ESSAY, override=0, comment="Say how."),))
    assert re.search(
        "7 / 14 .* why 0 / 4 .* noise. Comment: Say how", extract_text(render_feedback_page("", "", "", marked))
    )


def test_code_has_the_lines_that_python_counts():
    code = Listing("cell 7", "a < b\r\n\n\tc\u2028\x0cd\re\n")
    page = render_feedback_page("Folds", "s1", "", replace(RIGHT, code=(code,)))
    assert re.search("<ol .*?>(.*)</ol>", page)[1].split("</li><li>") == [
        "<li>a &lt; b",
        "",
        r"    c\u2028\x0cd",
        "e</li>",
    ]


def test_feedback_leads_with_the_failing_line_and_folds_the_handout():
    check = CheckResult("c", "It fits.", 1, False, "failed", "fit(0)", "raised", location=SourceLocation("cell 4", 3))
    code = (Listing("cell 1", "import given", is_handout=True), Listing("cell 4", "own = 1\ndef fit(x):\n    1 / x"))
    page = render_feedback_page("Folds", "s1", "", make_result(QuestionResult("fit", (check,)), code=code))
    assert re.search(r"0 / 1 cell 4 def fit\(x\): 1 / x It fits. fit\(0\) raised .* own = 1", extract_text(page))
    assert '<ol class="code" start="2"><li>def fit(x):</li><li class="failing"><mark>    1 / x</mark>' in page
    visible, _, folded = page.partition('<details id="handout">')
    assert "import given" in folded
    assert "import given" not in visible


def test_lateness_and_adjustments_account_for_the_total():
    result = replace(RIGHT, lateness=Lateness(2, 0.2), adjustments=(Adjustment("bonus", 0.5, "Neat."),))
    text = extract_text(render_feedback_page("Folds", "s1", "", result))
    assert re.search(r"8.5 / 10 Late penalty. Handed in 2 days late.* -2 Bonus. Neat. \+0.5", text)
    assert "8.5 Student 0 graded, late 5 5 -1.5" in extract_text(render_report_page("", make_rows(result)), "students")
    results = build_results_json(result)
    assert sum(test["score"] for test in results["tests"]) == results["score"] == 8.5


def test_the_report_shows_overrides_written_marks_and_mathematics():
    essay = replace(ESSAY, answer="As $x^2$ grows.", override=3)
    result = make_result(make_question("fit"), replace(DROPS, override=4), written=(essay,))
    page = render_report_page("Folds", make_rows(result))
    assert "why of 4 s0 12 Student 0 graded 5 4 3" in extract_text(page, "students")
    assert '<td class="override" title="Set by hand. The checks gave 2.">4' in page
    assert "<msup>" in page


def test_a_hand_marked_submission_still_waits_for_its_written_mark():
    result = replace(EMPTY, questions=(make_question("fit", "error", override=3),), written=(ESSAY,))
    assert "Not marked yet: why" in extract_text(render_report_page("Folds", make_rows(result)), "attention")


def test_names_keep_their_joiners_and_lose_their_controls():
    page = render_feedback_page("Folds", "a\x1b\udcff", "علی\u200cرضا\u202e", RIGHT)
    assert "علی\u200cرضا\\u202e ( a\\x1b\\udcff )" in extract_text(page)


def test_rates_tell_failed_from_not_started_and_leave_out_the_unknown():
    fit, folds = ClassSummary(make_rows(RIGHT, WRONG, WRONG, BLANK, EMPTY, BROKEN)).questions
    assert fit.rate == PassRate(passed=4, failed=0, not_started=1)
    assert folds.rate == PassRate(passed=1, failed=2, not_started=1)
    assert [rate for _, rate in folds.checks] == [PassRate(3, 0, 1), PassRate(1, 2, 1)]


def test_rounding_never_hides_one_student():
    rates = [PassRate(0, 9, 0), PassRate(1, 1999, 0), PassRate(2, 0, 1), PassRate(1999, 1, 0), PassRate(9, 0, 0)]
    assert [rate.percent for rate in rates] == [0, 1, 67, 99, 100]


def test_every_score_falls_in_its_bin():
    scores = Distribution([-1, 0, 0.11, 0.99, 1.09, 1.1, 2], max_points=1.1, code_only=False)
    assert scores.bins == [2, 1, 0, 0, 0, 0, 0, 0, 0, 2, 2]


def test_the_distribution_counts_written_answers_once_all_are_marked():
    waiting, marked = (replace(WRONG, written=(replace(ESSAY, override=mark),)) for mark in (None, 1))
    assert ClassSummary(make_rows(waiting, marked, EMPTY)).distribution == ([7, 7], 10, True)
    assert ClassSummary(make_rows(marked, marked, EMPTY)).distribution == ([8, 8], 14, False)


def test_the_report_says_what_to_reteach_and_who_needs_a_person():
    both = make_result(make_question("fit", "failed"), DROPS, written=(ESSAY, WrittenResult("free", "And?", 0)))
    page = render_report_page("Folds", make_rows(RIGHT, WRONG, both, BLANK, EMPTY, BROKEN, BROKEN))
    assert re.search(
        r"folds 2 of 4 failed .* Uses every point. .* drops remainder \(2 students\) fit 1 of 6 failed",
        extract_text(page, "reteach"),
    )
    assert "Uses every point. hidden 25% 1 passed, 2 failed, 1 not started" in extract_text(page, "rates")
    assert "Drops remainder n // k rounds down. 2 students Student 1 , Student 2" in extract_text(page, "mistakes")
    assert re.search(
        "Empty No files. 1 student Student 4 Grader error 2 students .* SECRET trace "
        "Not marked yet: why .* 1 student Student 2$",
        extract_text(page, "attention"),
    )
    assert "Student 2 not marked yet, out of 4 It fits the noise." in extract_text(page, "written")


@pytest.mark.parametrize(
    ("results", "headline"),
    [
        ([], "No submission has been graded"),
        ([EMPTY, EMPTY], "No submission has been graded"),
        ([RIGHT], "nobody failed"),
        ([BLANK], "Most often not started: fit (1 of 1)"),
        ([make_result(written=(ESSAY,))], "nobody failed"),
        ([make_result(*(make_question(f"q{i}", "failed") for i in range(30)))], "q2 1 of 1 failed"),
    ],
)
def test_unusual_classes(results, headline):
    assert headline in extract_text(render_report_page("Folds", make_rows(*results)), "reteach")


def test_rendering_loads_neither_numpy_nor_pytest():
    code = "import sys, autograder.reports.pages; assert not {'numpy', 'pytest'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


@pytest.fixture
def tab(browser):
    return browser.new_page(viewport={"width": 375, "height": 800})


def test_in_a_browser(tab, tmp_path):
    check = CheckResult("shape", HOSTILE, 5, False, "failed", HOSTILE, HOSTILE)
    answer = QuestionResult("fit", (check, check), HOSTILE, HOSTILE, comment=HOSTILE, override=-1)
    essay = WrittenResult("why", HOSTILE, 0, HOSTILE, comment=HOSTILE)
    code = (Listing(HOSTILE, HOSTILE),)
    result = Result("grader error", (answer, DROPS), (essay,), HOSTILE, (HOSTILE,), HOSTILE, code, HOSTILE)
    hostile = ReportRow(HOSTILE, f"Zoë Łukasz {HOSTILE}", "a #1?%20é", result)
    report, feedback = tmp_path / "report.html", tmp_path / "feedback" / f"{hostile.file_stem}.html"
    feedback.parent.mkdir()
    feedback.write_text(render_feedback_page(HOSTILE, hostile.student, hostile.name, result), "utf-8")
    report.write_text(render_report_page(HOSTILE, [*make_rows(EMPTY, RIGHT, *[WRONG] * 100), hostile]), "utf-8")

    requests, errors = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("console", errors.append)  # where a breach of the page's policy is reported
    tab.on("pageerror", errors.append)

    def assert_text_stayed_text():
        assert tab.evaluate("window.ran") is None
        assert tab.locator("img, u").count() == 0
        assert "\u202e" not in tab.content()
        assert tab.locator("h1").inner_text() == HOSTILE.replace("\u202e", r"\u202e")
        assert tab.evaluate("document.documentElement.scrollWidth") == 375

    tab.goto(report.as_uri())
    assert_text_stayed_text()
    shown = tab.locator("tbody tr:visible")
    totals = shown.locator(".sum")
    expect(shown).to_have_count(100)
    tab.locator("th button", has_text="Total").press("Enter")
    assert totals.all_inner_texts() == ["1"] + ["7"] * 99
    tab.locator("button", has_text="Show all").click()
    assert totals.all_inner_texts()[-3:] == ["7", "10", ""]
    tab.locator("th button", has_text="Total").click()
    assert totals.all_inner_texts() == ["10", *["7"] * 100, "1", ""]

    tab.locator("input").fill("error ZOE lukasz")
    expect(shown).to_have_count(1)
    shown.locator("a").click()
    expect(tab.locator(".code li")).to_contain_text("<script>window.ran=1</script>")
    assert_text_stayed_text()
    assert len(requests) == 2
    tab.go_back()
    expect(shown).to_have_count(1)
    assert totals.bounding_box()["x"] + totals.bounding_box()["width"] < 375
    tab.locator("input").fill("")
    assert totals.all_inner_texts() == ["10", *["7"] * 100, "1", ""]
    assert all(url.startswith(tmp_path.as_uri()) for url in requests)
    assert errors == []
