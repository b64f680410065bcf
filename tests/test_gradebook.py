"""grades.csv and gradebooks. All the students are synthetic."""

import csv
import io
from dataclasses import replace

import pytest
from intake_helpers import (
    create_sheet_writer,  # noqa: F401
    make_lms_submission,
    make_ods,
    make_result,
    make_xlsx,
    parse_csv,
)

from autograder.assignment.lookup import find_assignment
from autograder.assignment.settings import Settings, Written
from autograder.errors import UsageError
from autograder.gradebook.gradebook import read_gradebook
from autograder.gradebook.grades import format_grades_csv
from autograder.gradebook.text import format_csv
from autograder.intake.discovery import Submission
from autograder.results import Adjustment

POLYFIT = replace(find_assignment("polyfit"), settings=Settings(written={"why": Written("Why?")}))


def test_grades_have_blanks_for_the_unknown_and_no_formulas():
    rejected = replace(make_result(None), message="@SUM(1);=2\x1b")
    assert parse_csv(
        format_grades_csv([(Submission("ann"), make_result(7.5)), (Submission("=1+1", " -2"), rejected)])
    ) == [
        ["student", "status", "fit_poly", "total", "possible", "name", "message"],
        ["ann", "graded", "7.5", "7.5", "10", "", ""],
        ["'=1+1", "empty", "", "", "10", "' -2", "'@SUM(1);'=2\\x1b"],
    ]


def test_an_unmarked_written_question_leaves_the_total_blank():
    header, row = parse_csv(format_grades_csv([(Submission("ann"), make_result(7, written_points=2))]))
    assert (header[2:6], row[2:6]) == (["fit_poly", "why", "total", "possible"], ["7", "", "", "12"])


def fill_gradebook(path, rows, column=None):
    return read_gradebook(path, POLYFIT, column).fill_grades(
        [(submission, make_result(score)) for submission, score in rows]
    )


CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1),HW 1: Polyfit (2),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"Doe, Jane",11,0071,jdoe,A,4.00,{},80.00
"Doe, Jane",12,0072,jdoe2,A,,{},
"Li, Bo",13,0073,bli,A,EX,EX,
"Roy, Léa",14,0074,lroy,A,3.00,15.00,60.00
"Ng, Al",15,0075,ang,A,3.00,9.00,60.00
"Student, Test",16,,f00,A,,,
"""


def test_canvas_changes_only_this_assignments_known_grades(write_sheet):
    scores = [
        ("doejane", 11, 7.5),
        ("doejane", 12, 0),
        ("libo", 13, 9),
        ("royléa", 14, None),
        ("ngal", 99, 1),
    ]
    rows = [(make_lms_submission("Canvas", name, number), score) for name, number, score in scores]
    filled = fill_gradebook(write_sheet(CANVAS.format("3.00", "")), rows)
    assert filled.content.decode() == CANVAS.format(15, 0).replace("\n", "\r\n")
    assert (filled.missing, filled.unmatched) == (["Ng, Al (0075)"], ["ngal_99"])
    assert filled.notes == [
        "Grades are in the column `HW 1: Polyfit (2)`, scaled from 10 points to its 20.",
        "Replaces an earlier grade: Doe, Jane (0071) 3.00 → 15.",
        "Left as it was, because it says EX: Li, Bo (0073).",
        "Left as it was, because the total is not known (empty): Roy, Léa (0074).",
    ]


def test_canvas_from_a_european_excel(write_sheet):
    text = "Student;ID;SIS Login ID;Section;polyfit (2)\nPoints Possible;;;;10,00\nRoy, Léa;14;lroy;A;{}\n"
    filled = fill_gradebook(write_sheet(text.format(""), "cp1252"), [(Submission("lroy"), 7.5)])
    assert parse_csv(filled.content.decode(), ";") == parse_csv(text.format("7,5"), ";")


def test_ambiguous_column_is_rejected(write_sheet):
    text = CANVAS.format("", "")
    with pytest.raises(UsageError, match=r"no column.*`Quiz \(1\)`, `Lab \(2\)`"):
        fill_gradebook(write_sheet(text.replace("HW 1: Polyfit", "Lab")), [])
    path = write_sheet(text.replace("Quiz", "Polyfit quiz"))
    with pytest.raises(UsageError, match="more than one"):
        fill_gradebook(path, [])
    assert parse_csv(fill_gradebook(path, [(Submission("jdoe2"), 4)], "polyfit QUIZ").content.decode())[4][5:7] == [
        "2",
        "",
    ]


def test_a_canvas_group_needs_a_group_column(write_sheet):
    rows = [(make_lms_submission("Canvas", "team1", 11), 5)]
    assert "add a Group column" in fill_gradebook(write_sheet(CANVAS.format("", "")), rows).notes[1]
    text = "Student,ID,SIS Login ID,Section,polyfit (2),Group\nPoints Possible,,,,10,\n"
    text += "A,11,a,,,Team 1\nB,12,b,,,Team 1\nC,13,c,,,\n"
    assert [row[4] for row in parse_csv(fill_gradebook(write_sheet(text), rows).content.decode())[2:]] == ["5", "5", ""]


MOODLE = """Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 1,Jo Doe,a@example.edu,Submitted,Red,,100.00,Yes,"Monday, 6 January 2025, 9:00 AM",-,
Participant 2,Jo Doe,b@example.edu,Submitted,Blue,,100.00,Yes,-,-,Well done
Participant 3,Bo Li,c@example.edu,Submitted,Blue,,100.00,Yes,-,-,
Participant 4,Al Ng,d@example.edu,Submitted,Blue,50.00,100.00,No,-,-,
"""
GERMAN = "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,a,b,c,d\n"


@pytest.mark.parametrize(
    ("text", "submission", "grades"),
    [
        (MOODLE, ("Jo Doe", 2), ["", "75", "", "50.00"]),
        (MOODLE, ("Blue", 1), ["", "75", "75", "50.00"]),
        (MOODLE, ("Green", 1), ["", "", "", "50.00"]),
        (GERMAN + MOODLE.partition("\n")[2], ("Red", 3), ["75", "", "", "50.00"]),
    ],
)
def test_moodle_distinguishes_groups_from_people(write_sheet, text, submission, grades):
    filled = parse_csv(
        fill_gradebook(write_sheet(text), [(make_lms_submission("Moodle", *submission), 7.5)]).content.decode()
    )
    assert [row[5] for row in filled[1:]] == grades
    assert [row[:5] + row[6:-1] for row in filled] == [row[:5] + row[6:-1] for row in parse_csv(text)]


@pytest.mark.parametrize(
    ("text", "submission", "heading", "grade"),
    [
        (MOODLE, make_lms_submission("Moodle", "Bo Li", 3), "Grade", "75"),
        (CANVAS.format("", ""), make_lms_submission("Canvas", "doejane", 12), "HW 1: Polyfit (2)", "15"),
    ],
)
def test_columns_are_found_by_heading_and_not_by_index(write_sheet, text, submission, heading, grade):
    mirrored = format_csv(row[::-1] for row in parse_csv(text))
    rows = list(
        csv.DictReader(io.StringIO(fill_gradebook(write_sheet(mirrored), [(submission, 7.5)]).content.decode()))
    )
    assert rows[2 if submission.lms == "Moodle" else 3][heading] == grade


def test_brightspace(write_sheet):
    text = "Username,Polyfit Points Grade <Numeric MaxPoints:50>,End-of-Line Indicator\r\n#ann,{},#\r\n"
    assert fill_gradebook(write_sheet(text.format("")), [(Submission("ann"), 7)]).content.decode() == text.format(35)


def test_a_brightspace_download_finds_its_rows_in_a_brightspace_gradebook(write_sheet):
    text = "OrgDefinedId,Last Name,First Name,Polyfit Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\r\n"
    text += "#5,Doe,Jo,{},#\r\n#6,Ray,Bob,{},#\r\n"
    rows = [
        (make_lms_submission("Brightspace", "Jo Doe", 6), 7),
        (make_lms_submission("Brightspace", "Bob Ray", 99), 8),
    ]
    assert fill_gradebook(write_sheet(text.format("", "")), rows).content.decode() == text.format(7, 8)


@pytest.mark.parametrize(("name", "grades"), [("Wei Chen", ["", "5"]), ("William Chen", ["5", ""]), ("W C", ["", ""])])
def test_local_part_at_any_domain_counts_only_if_the_name_agrees(write_sheet, name, grades):
    text = "Name,Login,Grade\nWilliam Chen,wchen,\nWei Chen,wchen2,\n"
    filled = fill_gradebook(write_sheet(text), [(Submission("wchen@example.com", name, lms="Gradescope"), 5)])
    assert [row[2] for row in parse_csv(filled.content.decode())[1:]] == grades


@pytest.mark.parametrize(("heading", "grades"), [("No.", ["1", "1", "2"]), ("ID", ["", "", ""])])
def test_a_groups_number_is_not_taken_for_a_persons(write_sheet, heading, grades):
    text = f"{heading},Name,Group,Grade\n1,Ann,1,\n2,Bo,1,\n3,Cy,2,\n"
    filled = fill_gradebook(write_sheet(text), [(Submission("1"), 1), (Submission("2"), 2)])
    assert [row[3] for row in parse_csv(filled.content.decode())[1:]] == grades


ROSTER = """Students

Last name,First name,SID,E-mail,Role
Doe,Jo,7,jo1@example.edu,Student
Doe,Jo,8,jo2@example.edu,Student
Roy,Léa,9,lea@example.edu,Student
=1+1,Bo,10,bo@example.edu,Student
"""


@pytest.mark.parametrize(
    ("submissions", "grades", "unmatched"),
    [
        ([Submission("007"), Submission("JO2"), Submission("Lea_Roy")], ["1", "2", "3", ""], []),
        ([Submission("x", "Jo Doe", lms="Gradescope", ids=("jo2@example.edu",))], ["", "1", "", ""], []),
        ([make_lms_submission("Canvas", "royléa", 7)], ["", "", "1", ""], []),
        ([Submission("x", "Léa Roy", ids=("roy@example.edu",))], ["", "", "", ""], ["x"]),
        ([Submission("Jo Doe")], ["", "", "", ""], ["Jo Doe"]),
        ([Submission("9"), Submission("lea")], ["", "", "", ""], ["9", "lea"]),
        ([Submission("Léa Roy"), Submission("9")], ["", "", "2", ""], ["Léa Roy"]),
    ],
)
def test_a_roster_is_matched_by_id_then_by_unambiguous_name(write_sheet, submissions, grades, unmatched):
    filled = fill_gradebook(
        write_sheet(ROSTER), [(submission, score) for score, submission in enumerate(submissions, 1)]
    )
    rows = parse_csv(filled.content.decode())
    assert ([row[5] for row in rows], filled.unmatched) == (["polyfit", *grades], unmatched)
    assert (rows[4][0], filled.missing[-1]) == ("'=1+1", "=1+1 Bo (10)")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header row"),
        ("ann,1\nbob,2\n", "no header row"),
        ("name,id\n", "no students"),
        ("name,id\nDoe, Jo,7\n", "line 2: there are more cells"),
        ("PK\3\4\0\0", "not a CSV"),
    ],
)
def test_a_bad_gradebook_names_the_cause(write_sheet, text, message):
    with pytest.raises(UsageError, match=message):
        read_gradebook(write_sheet(text), POLYFIT)


def get_column(filled, index):
    return [row[index] for row in parse_csv(filled.content.decode("utf-8-sig"))[1:]]


def make_canvas_export(titles, points="10"):
    headings = ",".join(f"{title} ({number})" for number, title in enumerate(titles, 1))
    return f"Student,ID,Section,{headings}\n    Points Possible,,{f',{points}' * len(titles)}\nAnn,11,A\n"


@pytest.mark.parametrize(
    ("titles", "column", "expected"),
    [
        (["Quiz 2: While Polyfit", "Homework 3"], None, None),
        (["Quiz 2: Polyfit", "Homework 3"], None, None),
        (["Polyfit resubmission"], None, None),
        (["Polyfit", "polyfit"], None, None),
        (["Polyfit quiz", "POLYFIT"], None, 1),
        (["Quiz", "Lab 3 - Polyfit"], None, 1),
        (["HW 11", "HW 1.1"], "hw1.1", 1),
        (["Polyfit", "Polyfit"], "Polyfit (2)", 1),
        (["Quiz 2: While Loops", "Homework 3"], "Quiz 2", 0),
    ],
)
def test_column_is_chosen_only_if_certain(write_sheet, titles, column, expected):
    path = write_sheet(make_canvas_export(titles))
    if expected is None:
        with pytest.raises(UsageError, match="Choose with --column"):
            fill_gradebook(path, [], column)
    else:
        assert get_column(fill_gradebook(path, [(Submission("11"), 7)], column), 3 + expected) == ["10", "7"]


@pytest.mark.parametrize(
    "text",
    [
        "Student,ID,Section,polyfit (2)\nAnn,11,A,\n",
        "Student,ID,SIS Login ID,polyfit (2)\nAnn,11,a,\n",
        make_canvas_export(["polyfit"], points=""),
        "Username,Polyfit Points Grade,End-of-Line Indicator\n#ann,,#\n",
    ],
)
def test_unknown_maximum_is_an_error(write_sheet, text):
    with pytest.raises(UsageError, match="cannot be scaled"):
        fill_gradebook(write_sheet(text), [])


def test_translated_canvas_points_row(write_sheet):
    text = make_canvas_export(["polyfit"], "20").replace("Points Possible", "Puntos posibles")
    filled = fill_gradebook(write_sheet(text), [(Submission("11"), 7)])
    assert (get_column(filled, 3), filled.missing) == (["20", "14"], [])


def test_anonymous_canvas_download_gets_one_note(write_sheet):
    rows = [(Submission(student, lms="Canvas"), 5) for student in ("anon_aB3x9", "anon_Qr7tt")]
    filled = fill_gradebook(write_sheet(CANVAS.format("N/A", "N/A")), rows)
    assert (filled.missing, filled.unmatched, len(filled.notes)) == ([], [], 1)
    assert "anonymous" in filled.notes[0]


BLACKBOARD = """{},"Total [Total Pts: up to 1,100 Score] |1","polyfit [Total Pts: {}] |2"
Doe,Jane,jdoe,5,Needs Grading
Li,Bo,bli,5,Needs Grading(40.00)
Ng,Al,ang,5,Needs Grading
Roy,Léa,lroy,5,Exempt
"""


@pytest.mark.parametrize("headings", ["Last Name,First Name,Username", "Achternaam,Voornaam,Gebruikersnaam"])
@pytest.mark.parametrize(("maximum", "grade"), [("100 Score", "75"), ("50", "37.5"), ("1,000 Score", "750")])
def test_blackboard_fills_the_existing_column(write_sheet, headings, maximum, grade):
    text = format_csv(parse_csv(BLACKBOARD.format(headings, maximum)), "\t")
    rows = [(Submission(login, lms="Blackboard", ids=(login,)), 7.5) for login in ("jdoe", "bli", "lroy")]
    filled = fill_gradebook(write_sheet(text, "utf-16"), rows)
    assert get_column(filled, -1) == [grade, grade, "Needs Grading", "Exempt"]
    assert parse_csv(filled.content.decode("utf-8-sig"))[0] == parse_csv(text, "\t")[0]


def test_blackboard_columns_that_take_no_score_are_rejected(write_sheet):
    path = write_sheet(BLACKBOARD.format("Last Name,First Name,Username", "100 Letter"))
    with pytest.raises(UsageError, match="primary display to Score"):
        fill_gradebook(path, [])
    with pytest.raises(UsageError, match="no column named `Total`"):
        fill_gradebook(path, [], "Total")


@pytest.mark.parametrize(
    ("first_heading", "word", "no"),
    [("Identificativo", "Partecipante", "No"), ("ID", "参加者", "いいえ"), ("Идентификатор", "Участник", "Нет")],
)
@pytest.mark.parametrize("is_blind", [False, True])
@pytest.mark.parametrize("has_comments", [False, True])
def test_moodle_worksheet_in_any_language(write_sheet, first_heading, word, no, is_blind, has_comments):
    rows = [
        [first_heading, "b", "c", "d", "e", "f", "g", "h", "i", "j"],
        [f"{word}12", "山田 太郎", "a@example.edu", "s", "", "20,00", "y", "2027年 1月 6日(水) 09:00", "-", ""],
        [f"{word}13", "Bo Li", "b@example.edu", "s", "3,00", "20,00", no, "-", "-", ""],
    ]
    text = format_csv(row[:1] + row[3 if is_blind else 1 : None if has_comments else -1] for row in rows)
    names = {12: word, 13: word} if is_blind else {12: "山田 太郎", 13: "Bo Li"}
    filled = fill_gradebook(write_sheet(text), [(make_lms_submission("Moodle", n, i), 7) for i, n in names.items()])
    assert get_column(filled, 2 if is_blind else 4) == ["14", "3,00"]
    assert ("Total: 7/10" in get_column(filled, -1)[0]) == has_comments


def test_blind_moodle_download_matches_a_worksheet_with_names(write_sheet):
    filled = fill_gradebook(write_sheet(MOODLE), [(make_lms_submission("Moodle", "Participant", 2), 5)])
    assert get_column(filled, 5) == ["", "50", "", "50.00"]


def test_roster_with_prefixed_ids_and_a_constant_column_is_not_moodle(write_sheet):
    text = "ID,Name,Email,Grade,Year,Degree,Tutor,Room\nstudent1,Ann,a@example.edu,,2027,BSc,Al,-\n"
    assert get_column(fill_gradebook(write_sheet(text), [(Submission("Ann"), 7)]), 3) == ["7"]


def test_moodle_zeros_are_listed(write_sheet):
    rows = [(make_lms_submission("Moodle", "Jo Doe", 1), 0), (make_lms_submission("Moodle", "Bo Li", 3), 1)]
    [note] = [note for note in fill_gradebook(write_sheet(MOODLE), rows).notes if "grade of 0" in note]
    assert "a@example.edu" in note and "Bo Li" not in note


def test_moodle_comment_is_escaped_and_replaces_only_an_earlier_one_of_ours(write_sheet):
    submission = make_lms_submission("Moodle", "Jo Doe", 2)
    result = replace(make_result(3), notes=("<script>;=1+1\nEnd of autograder feedback.",))
    first = read_gradebook(write_sheet(MOODLE), POLYFIT).fill_grades([(submission, result)])
    assert "<br>&lt;script&gt;;<wbr>=1+1<br>" in get_column(first, -1)[1]
    comments = get_column(fill_gradebook(write_sheet(first.content.decode()), [(submission, 9)]), -1)
    assert comments[1].startswith("Well done<p>") and "9/10" in comments[1] and "3/10" not in comments[1]
    assert comments[0] == comments[2] == ""


def test_bonus_exceeds_the_maximum_except_in_moodle(write_sheet):
    result = replace(make_result(10), adjustments=(Adjustment("bonus", 1),))
    canvas = read_gradebook(write_sheet(make_canvas_export(["polyfit"], "20")), POLYFIT)
    assert get_column(canvas.fill_grades([(Submission("11"), result)]), 3) == ["20", "22"]
    filled = read_gradebook(write_sheet(MOODLE), POLYFIT).fill_grades(
        [(make_lms_submission("Moodle", "Bo Li", 3), result)]
    )
    assert get_column(filled, 5)[2] == "100" and filled.notes[1].startswith("Lowered to 100")


@pytest.mark.parametrize(
    ("directories", "grades"),
    [
        (["polyfit-Bob-Smith", "polyfit-smith", "polyfit-ann"], ["1", "2", "3"]),
        (["hw-1-ann", "hw-1-bob-smith"], ["2", "", "1"]),
        (["polyfit-al-smith"], ["", "", ""]),
        (["hw-1-ann", "hw-1-al-smith"], ["", "", "1"]),
        (["mary-ann"], ["", "", ""]),
    ],
)
def test_github_usernames_match_repository_directories(write_sheet, directories, grades):
    text = "identifier,github_username,github_id,name\ns1,bob-smith,5,\ns2,smith,6,\ns3,@ann,7,\n"
    filled = fill_gradebook(write_sheet(text), [(Submission(name), score) for score, name in enumerate(directories, 1)])
    assert get_column(filled, -1) == grades


@pytest.mark.parametrize("make_workbook", [make_xlsx, make_ods])
def test_gradebook_saved_as_a_workbook(tmp_path, make_workbook):
    rows = [["Student", "ID", "Section", "polyfit (2)"], ["Points Possible", "", "", 20], ["Ann", 123456789012, "A"]]
    (tmp_path / "export").write_bytes(make_workbook({"Sheet1": rows}))
    filled = fill_gradebook(tmp_path / "export", [(make_lms_submission("Canvas", "ann", 123456789012), 7)])
    assert parse_csv(filled.content.decode())[2] == ["Ann", "123456789012", "A", "14"]
