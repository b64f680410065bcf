"""Marks sheets. All the students are synthetic."""

from dataclasses import replace

import pytest
from intake_helpers import (
    create_sheet_writer,  # noqa: F401
    make_lms_submission,
    make_ods,
    make_result,
    make_xlsx,
    parse_csv,
    write_tree,
)

from autograder.assignment.lookup import find_assignment
from autograder.assignment.settings import Settings, Written
from autograder.errors import UsageError
from autograder.gradebook.grades import format_grades_csv
from autograder.gradebook.marks import Adjustment, Extension, Mark, read_marks
from autograder.intake.discovery import Submission

POLYFIT = replace(find_assignment("polyfit"), settings=Settings(written={"why": Written("Why?")}))


CLASS = [
    Submission("José"),
    Submission("007"),
    make_lms_submission("Moodle", "Jo Doe", 1),
    make_lms_submission("Moodle", "Jo Doe", 2),
]
HEADER = "student,question,points,comment\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        HEADER + 'José,fit_poly,2.5,"Très bien, José"\n',
        HEADER + "José,fit_poly,2.5,Très bien, José,,",
        HEADER + 'José,fit_poly,2.5,\n007,why,,\nJosé,fit_poly,,"Très bien, José"\n',
        "Marks;;;\r\n\r\nStudent;Question;Points;Comment\r\n;;;\r\njose ;Fit Poly;2,5;Très bien, José\r\n",
        "Comment\tPoints\tQuestion\tStudent\rTrès bien, José\t2.50\tfit_poly\tJOSÉ\r",
        'student, question, points, comment\nJosé, fit_poly, 2.5, "Très bien, José"\n',
    ],
)
def test_marks_as_people_save_them(write_sheet, text, encoding):
    marks = read_marks([write_sheet(text, encoding)], CLASS, POLYFIT, {"fit_poly": 10, "why": 0})
    assert [m for m in marks.question_marks if m.points] == [Mark("José", "fit_poly", 2.5, "Très bien, José")]


@pytest.mark.parametrize("question", ["total", "Total", "name", "student", "status"])
def test_question_named_after_a_grades_column_has_a_unique_heading(write_sheet, question):
    result = make_result(7)
    result = replace(result, questions=(replace(result.questions[0], id=question),))
    text = format_grades_csv([(CLASS[0], result)])
    assert parse_csv(text)[0][:4] == ["student", "status", f"{question} (question)", "total"]
    marks = read_marks([write_sheet(text.replace(",7,7,", ",8,7,"))], CLASS, POLYFIT, {question: 10})
    assert marks.question_marks == (Mark("José", question, 8),)


def test_written_marks_and_bare_comments(write_sheet):
    path = write_sheet(HEADER + "7,why,1.5,\n7,fit_poly,,Neat\n")  # a spreadsheet has dropped the zeros
    assert load_marks(path).question_marks == (Mark("007", "why", 1.5), Mark("007", "fit_poly", None, "Neat"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Josh,fit_poly,1,", "no submission from `Josh`. Did you mean `José`"),
        ("Jo Doe,fit_poly,1,", "could be Jo Doe_1 or Jo Doe_2"),
        ("José,fit_polly,1,", "Did you mean `fit_poly`"),
        ("José,fit_poly,nan,", "`nan` is not a clear number"),
        ('José,fit_poly,"1,000",', "not a clear number"),
        ("José,fit_poly,1,5,Good", "split at a comma"),
        ("José,fit_poly,11,", "worth 10 points"),
        ("José,fit_poly,-1,", "cannot be given -1"),
        ("José,why,1,", r"set `points` under \[written.why\] in assignment.toml"),
        ("007,fit_poly,2,", "line 2 marks the same"),
        ('José,fit_poly,1,"Good\n007,why,0,', "quotation marks"),
    ],
)
def test_a_bad_mark_names_its_line(write_sheet, line, message):
    path = write_sheet(f'{HEADER}007,fit_poly,1,"two\nlines"\n\n{line}\n')
    with pytest.raises(UsageError, match=f"line 5: .*{message}"):
        read_marks([path], CLASS, POLYFIT, {"fit_poly": 10, "why": 0})


MAX_POINTS = {"fit_poly": 10, "why": 2}


def load_marks(*paths):
    return read_marks(paths, CLASS, POLYFIT, MAX_POINTS)


@pytest.mark.parametrize(
    "text",
    [
        "student,fit_poly,why,why comment\nJosé,2.5,,Vague\n007,,2,\n",
        "Name;Fit Poly (10 pts);Comment;Why /2;Comment\nJosé;2,5;;;Vague\n7;;;2;\n",
        "student,status,fit_poly,why,Comment on why,possible\nJosé,graded,2.5,,Vague,12\n007,empty,,2,,12\n",
        ",student,marked by,why,fit_poly,why_feedback\n0,José,Al,,2.5,Vague\n1,7.0,Al,2.0,,\n",
    ],
)
def test_one_column_for_each_question(write_sheet, text):
    assert set(load_marks(write_sheet(text)).question_marks) == {
        Mark("José", "fit_poly", 2.5),
        Mark("José", "why", None, "Vague"),
        Mark("007", "why", 2),
    }


def test_single_comment_column_is_on_the_whole_submission(write_sheet):
    marks = load_marks(write_sheet("student,fit_poly,why,comment,total\nJosé,2,1,Good work,3\n"))
    assert marks.adjustments == (Adjustment("José", 0, "Good work"),)
    assert "`total` column" in marks.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("student,why,fit_polly\nJosé,1,2\n", "line 1: column 3, `fit_polly`, is not a question. Did you mean"),
        ("student,why,Why\nJosé,1,2\n", "more than one `Why`"),
        ("student,why\nJosé,1,5\n", "line 2: .*split at a comma"),
        ("student,why,fit_poly\n007,1,\nJosé,1,5,\n", "line 3: .*split at a comma"),
        ("student,why\n,1\n", "the student is missing"),
        (HEADER + "José,total,2,\n", "write `adjustment` or `bonus`"),
        (HEADER + "José,bonus,-2,\n", "a bonus cannot be -2"),
        (HEADER + "José,extension,-1,\n", "number of days"),
        (HEADER + "José,bonus,1,\nJosé,bonus,1,\n", "line 2 has the same bonus"),
    ],
)
def test_invalid_sheet_names_the_cause(write_sheet, text, message):
    with pytest.raises(UsageError, match=message):
        load_marks(write_sheet(text))


def test_adjustments_bonuses_and_extensions(write_sheet):
    lines = "*,fit_poly,10,Typo\nJosé,Adjustment,−１．５,No name\nEveryone,bonus,+2,\nJosé,adjustment,1,\n"
    lines += "7,extension,2,Ill\n"
    marks = load_marks(write_sheet(HEADER + lines))
    assert marks.question_marks == (Mark("*", "fit_poly", 10, "Typo"),)
    assert marks.adjustments == (
        Adjustment("José", -1.5, "No name"),
        Adjustment("*", 2, "", True),
        Adjustment("José", 1),
    )
    assert marks.extensions == (Extension("007", 2, "Ill"),)


def test_question_or_student_with_a_reserved_name_keeps_its_meaning(write_sheet):
    marks = read_marks([write_sheet(HEADER + "All,bonus,1,\n")], [Submission("all")], POLYFIT, {"bonus": 2})
    assert (marks.question_marks, marks.adjustments) == ((Mark("all", "bonus", 1),), ())


def test_several_files_are_merged_unless_they_conflict(tmp_path):
    sheets = {"a.csv": b"student,why\n007,1\n", "b.csv": b"student,fit_poly\n007,3\n", "c.csv": b"student,why\n007,2\n"}
    first, second, conflicting = (write_tree(tmp_path, sheets) / name for name in sheets)
    marks = load_marks(first, second, first).question_marks
    assert [(mark.points, mark.source) for mark in marks] == [(1, str(first)), (3, str(second))]
    with pytest.raises(UsageError, match=r"c\.csv, line 2: line 2 of .*a\.csv marks the same"):
        load_marks(first, conflicting)


@pytest.mark.parametrize("make_workbook", [make_xlsx, make_ods])
def test_workbooks(tmp_path, make_workbook):
    rows = [["Marks"], [], ["", "student", "question", "points", "comment"], ["", 7, "why", 0.1 + 0.2, "1 < 2, é"]]
    path = tmp_path / "marks.bin"
    path.write_bytes(make_workbook({"Notes": [["Ask Al"]], "Marks": rows}))
    assert load_marks(path).question_marks == (Mark("007", "why", 0.3, "1 < 2, é"),)
    path.write_bytes(make_workbook({"Marks": [*rows, ["", "José", "why", "#REF!"]]}))
    with pytest.raises(UsageError, match="line 5: `#REF!` is not a clear number"):
        load_marks(path)
    path.write_bytes(make_workbook({"Week 1": rows, "Week 2": rows}))
    with pytest.raises(UsageError, match=r"several worksheets.*`Week 1`, `Week 2`"):
        load_marks(path)


def test_assumed_encoding_is_named_with_a_cell(write_sheet):
    text = HEADER + "007,why,1,Fine\n007,fit_poly,1,Très bien\n"
    [note] = load_marks(write_sheet(text, "cp1252")).notes
    assert "Windows-1252" in note and "Line 3 then has `Très bien`" in note
    assert not load_marks(write_sheet(text)).notes and not load_marks(write_sheet(text, "utf-16")).notes
