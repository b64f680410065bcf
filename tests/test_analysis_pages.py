"""Groups and pairs in the tables, the report and the marking app, on a synthetic class that is really graded."""

import csv
import re
import shutil

import pytest
from conftest import run_autograder
from fast_assignment import linux_only, read_grades, write_files
from marking_class import make_notebook
from nbformat.v4 import new_code_cell
from source_notebooks import create_nbgrader_question, fill_handout, serialize_cells, write_notebook
from test_marking import Marker
from test_marking_browser import press_keys, run_server

from autograder.assignment.lookup import open_assignment
from autograder.batch.output import export_class
from autograder.store.record import ClassRecord
from autograder.web.app import create_app
from autograder.web.context import build_url, compute_alias

pytestmark = linux_only
CHECKS = """
from hypothesis import strategies as st
from autograder.checks import agrees_with_reference

test_mean = agrees_with_reference("mean", st.lists(st.integers(0, 9), max_size=5), points=4)
"""
SOLUTION = "def mean(items):\n    return sum(items) / len(items) if items else 0.0"
ORIGINAL = """\
def mean(items):
    total, count = 0.0, 0
    while count < len(items):
        total += items[count]
        count += 1
    return total / max(count, len("<"))
"""
COPY = ORIGINAL.replace("total", "s").replace("count < len(items):", "len(items) > count:  # <script>")
ANSWERS = {
    "ann": "def mean(items):\n    return sum(items) / len(items)",
    "bob": "def mean(items):\n    return sum(item / 7 for item in items) * 7 / len(items)",  # differs by rounding
    "cy": "def mean(items):\n    return (1 + sum(items)) / len(items)",
    "dee": "def mean(items):\n    while len(items) > 2:\n        pass\n    return 1 / len(items)",
    "eve": "def mean(items):\n    while True:\n        pass",
    "fay": "def mean(items):\n    raise NotImplementedError",
    "gus": ORIGINAL,
}
TEAM_ANSWER = "def mean(items):\n    return float(sum(sorted(items)[::-1]) / (len(list(items)) or 1))"
GRADESCOPE_INDEX = "submission_1:\n  :submitters:\n  - :email: ida@example.edu\n  - :email: jo@example.edu\n"
FILES = {
    "assignments/stats/assignment.toml": "cases = 20\n[limits]\nquestion_seconds = 1",
    "assignments/stats/stats.py": ANSWERS["fay"],
    "reference/stats/test_stats_hidden.py": CHECKS,
    "reference/stats/solution.py": SOLUTION,
    **{f"class/{student}/stats.py": source for student, source in ANSWERS.items()},
    "class/hal/stats.ipynb": make_notebook(COPY),
    "export/submission_metadata.yml": GRADESCOPE_INDEX,
    "export/submission_1/stats.py": TEAM_ANSWER,
}


def run_grade(course, *arguments):
    process = run_autograder("grade", "stats", "-j", "1", *arguments, cwd=course)
    assert process.returncode == 0, process.stdout + process.stderr


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [*csv.reader(file)]


@pytest.fixture(scope="module")
def graded_course(tmp_path_factory):
    course = write_files(tmp_path_factory.mktemp("course"), FILES)
    run_grade(course, "class")
    run_grade(course, "export")
    return course


@pytest.fixture
def course(graded_course, tmp_path):
    return shutil.copytree(graded_course, tmp_path / "course")


@pytest.fixture
def record(course):
    with ClassRecord(course / "out") as record:
        yield record


@pytest.fixture
def mia(record):
    return Marker(create_app(record, "secret"), "mia")


def test_the_tables_list_each_failure_and_no_members_of_one_group(graded_course):
    assert read_rows(graded_course / "out/groups.csv") == [
        ["question", "group", "student", "call", "result"],
        *(["mean", "1", student, "mean([])", "raises ZeroDivisionError"] for student in ("ann", "bob", "cy", "dee")),
        ["mean", "2", "eve", "", "is stopped by a limit or a crash"],
        ["mean", "3", "fay", "", "has not started"],
    ]
    header, first, *others = read_rows(graded_course / "out/similarity.csv")
    assert (header, first[:2]) == (["student_a", "student_b", "score"], ["gus", "hal"])
    assert not any("ida@example.edu" in row for row in others)


def test_a_fingerprint_ignores_rounding_and_is_unknown_after_a_hang(record):
    ann, bob, cy, dee, eve = (record.load_result(student).questions[0].fingerprint for student in [*ANSWERS][:5])
    assert ann == bob != cy
    assert (bool(ann), bool(cy), dee, eve) == (True, True, "", "")


def test_only_the_report_shows_groups_and_pairs(graded_course):
    report = (graded_course / "out/report.html").read_text("utf-8")
    reteach, similar = (re.search(f'id="{name}">(.*?)</section>', report, re.S)[1] for name in ("reteach", "similar"))
    assert "4 students raise ZeroDivisionError on <code>mean([])</code>" in reteach
    assert "<mark>    return sum(items) / len(items)</mark>" in reteach
    assert "<mark>    while len(items) &gt; count:  # &lt;script&gt;</mark>" in similar
    for name in ("feedback/gus.html", "results/gus.json"):
        assert not re.search(r"(?i)\bhal\b|similar", (graded_course / "out" / name).read_text("utf-8"))


def test_one_mark_goes_to_a_whole_group_or_to_one_behavior(mia, record):
    assert "4 students raise ZeroDivisionError on mean([])" in mia.get_text("/groups?question=mean")
    assert (
        mia.open_answer("cy", "mean", "failure")
        .save_mark("1", comment="Empty list?")["message"]
        .endswith("4 students.")
    )
    assert mia.open_answer("bob", "mean", "behavior").save_mark("3")["message"].endswith("2 students.")
    assert "4 of 4 marked" in mia.get_text("/groups?question=mean")
    export_class(record)
    scores = {student: row["mean"] for student, row in read_grades(record.directory).items()}
    assert [scores[student] for student in ANSWERS] == ["3", "3", "1", "1", "0", "0", "4"]
    assert "Empty list?" in (record.directory / "feedback/dee.html").read_text("utf-8")


def test_hidden_names_stay_hidden(mia):
    pages = ["/groups?question=mean", "/similar", build_url("/pair", "gus", other=compute_alias("hal"))]
    assert all(re.search(r"\b(ann|gus)\b", mia.get_text(page)) for page in pages)
    mia.cookies["autograder-hide-names"] = "1"
    assert not any(re.search(r"\b(ann|gus|hal|stats\.py)\b", mia.send_request("GET", page).text) for page in pages)


def test_pairs_follow_new_work_while_the_app_is_open(mia, course):
    url = build_url("/pair", "gus", other=compute_alias("hal"))
    assert mia.send_request("GET", url).status_code == 200
    run_grade(course, write_files(course / "late", {"hal/stats.py": TEAM_ANSWER, "kim/stats.py": SOLUTION}))
    assert mia.send_request("GET", url).status_code == 404
    assert "hal and ida@example.edu + jo@example.edu" in mia.get_text("/similar")
    rows = read_rows(course / "out/similarity.csv")[1:3]
    assert [row[:2] for row in rows] == [["hal", "ida@example.edu"], ["hal", "jo@example.edu"]]


@pytest.mark.slow
def test_a_group_is_marked_and_a_pair_is_opened_in_a_browser(course, browser):
    with run_server(course / "out") as url, browser.new_page() as tab:
        tab.goto(url)
        tab.wait_for_selector("#marker:focus")
        press_keys(tab, "mia", "Enter")
        tab.get_by_text("6 failed, in groups").click()
        tab.wait_for_selector("text=Mark this group")
        press_keys(tab, "1")
        tab.wait_for_selector("#members")
        press_keys(tab, "f")
        tab.wait_for_selector("text=Saved for 4 students")
        tab.get_by_role("link", name="Similar work").click()
        tab.get_by_role("link", name="gus and hal").click()
        tab.wait_for_selector(".matches")
        first, second = (figure.bounding_box() for figure in tab.locator(".matches figure").all())
        assert first["y"] == second["y"] and first["x"] + first["width"] <= second["x"]
    assert read_grades(course / "out")["dee"]["mean"] == "4"


def test_a_notebook_assignment_has_groups_and_pairs(tmp_path):
    given = new_code_cell(TEAM_ANSWER.replace("mean", "provided"))
    cells = [given, *create_nbgrader_question("q1", SOLUTION, "assert mean([]) == 0")]
    source = write_notebook(tmp_path / "source/stats.ipynb", cells)
    [notebook] = open_assignment(source).source.notebooks
    for student, answer in {"ann": ANSWERS["ann"], "cy": ANSWERS["cy"], "gus": ORIGINAL, "hal": COPY}.items():
        cells = fill_handout(notebook, {"def mean": answer})
        write_files(tmp_path, {f"class/{student}/stats.ipynb": serialize_cells(cells)})
    assert run_autograder("grade", source, "class", "-j", "1", cwd=tmp_path).returncode == 0
    assert read_rows(tmp_path / "out/groups.csv")[1:] == [
        ["q1", "1", student, "assert mean([]) == 0", "raises ZeroDivisionError"] for student in ("ann", "cy")
    ]
    assert read_rows(tmp_path / "out/similarity.csv")[1][:2] == ["gus", "hal"]
    report = (tmp_path / "out/report.html").read_text("utf-8")
    assert "A typical answer" in report
    assert "def provided" not in report
