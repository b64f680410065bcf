"""Feedback zips, delivered by each LMS's rule for file names. All students are synthetic."""

import ast
import io
import tarfile
import zipfile
from dataclasses import replace

import nbformat
import pytest
from intake_helpers import POLYFIT, WORK, make_result, make_tar, make_zip, write_tree

from autograder.gradebook.gradebook import read_gradebook
from autograder.gradebook.uploads import build_feedback_uploads
from autograder.intake.discovery import find_submissions

MOODLE_HEADER = "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
CANVAS_HEADER = "Student,ID,Section,polyfit (7),Group\n    Points Possible,,,10,\n"


@pytest.fixture
def build_uploads(tmp_path):
    """Return the zip's files and the notes. Each student's feedback names its owner."""

    def build(files, gradebook, **result_fields):
        write_tree(tmp_path, {"download.zip": make_zip(files), "export.csv": gradebook.encode()})
        submissions = find_submissions([tmp_path / "download.zip"], POLYFIT)
        rows = [(s, replace(make_result(5), notes=(f"for {s.student}.",), **result_fields)) for s in submissions]
        filled = read_gradebook(tmp_path / "export.csv", POLYFIT).fill_grades(rows)
        uploads = build_feedback_uploads(rows, filled, lambda submission: f"for {submission.student}.".encode())
        archives = [zipfile.ZipFile(io.BytesIO(content)) for content in uploads.files.values()]
        return {name: archive.read(name) for archive in archives for name in archive.namelist()}, uploads.notes

    return build


def get_moodle_number(path):
    _, number, *plugin = path.split("/")[0].split("_", 4)
    assert plugin[:2] == ["assignsubmission", "file"]
    return int(number)


def test_moodle_namesakes_get_their_own_pages(build_uploads):
    names = [
        "Jo Doe_1_assignsubmission_file/a.py",
        "Jo Doe_2_assignsubmission_file_/a.py",
        "s_1_Bo Li_3_assignsubmission_file_Jo Doe_1_assignsubmission_file_a.py",
        "Al Ng_4_assignsubmission_file/a.py",
        "emailed.py",
    ]
    people = enumerate(["Jo Doe", "Jo Doe", "Bo Li", "Someone Else"], 1)
    gradebook = MOODLE_HEADER + "".join(f"Participant {number},{name},,,10,-,\n" for number, name in people)
    files, notes = build_uploads(dict.fromkeys(names, WORK), gradebook)
    assert {get_moodle_number(path): page for path, page in files.items()} == {
        1: b"for Jo Doe_1.",
        2: b"for Jo Doe_2.",
        3: b"for s_1_Bo Li_3.",
    }
    assert {"Jo Doe_1_assignsubmission_file/feedback.html", "Jo Doe_2_assignsubmission_file_/feedback.html"} < set(
        files
    )
    assert [note.rpartition(": ")[2] for note in notes] == ["Al Ng_4.", "emailed."]


def test_moodle_groups_keep_the_groups_number(build_uploads):
    names = [f"{group}_assignsubmission_file/a.py" for group in ("Red_2", "Blue_1", "Default group")]
    people = enumerate([("Jo", "Red"), ("Al", "Blue"), ("Bo", "Blue"), ("Cy", "Default group")], 1)
    gradebook = MOODLE_HEADER + "".join(f"Participant {n},{name},{group},,10,-,\n" for n, (name, group) in people)
    files, [note] = build_uploads(dict.fromkeys(names, WORK), gradebook)
    assert {get_moodle_number(path): page for path, page in files.items()} == {2: b"for Red_2.", 1: b"for Blue_1."}
    assert "default group has no number" in note


def test_canvas_namesakes_and_groups_get_their_own_files_of_the_same_type(build_uploads):
    download = {
        "doejo_4211_901_polyfit.py": WORK,
        "doejo_4211_900_report.pdf": b"",
        "doejo_LATE_4212_902_doejo_4211_901_polyfit.ipynb": WORK,
        "team_1_4213_903_work.zip": make_zip({"a.py": WORK}),
        "team_2_4214_904_work.tar.gz": make_tar({"a.py": WORK}),
        "libo_4215_905_scan.pdf": b"",
        "ngal_4216_text.html": b"",
    }
    groups = ["", "", "Team 1", "Team 2", "", "", "Team 1"]
    gradebook = CANVAS_HEADER + "".join(f"S,{number},A,,{group}\n" for number, group in enumerate(groups, 4211))
    files, [note] = build_uploads(download, gradebook)
    module, notebook, zipped, tarred = files.values()
    assert list(files) == [name for name in download if not name.endswith((".pdf", ".html"))]
    assert b"for doejo_4211." in module and not ast.parse(module).body
    nbformat.validate(parsed := nbformat.reads(notebook.decode(), 4))
    assert "for doejo_4212." in parsed.cells[0].source
    assert zipfile.ZipFile(io.BytesIO(zipped)).read("feedback.html") == b"for team_1_4213."
    with tarfile.open(fileobj=io.BytesIO(tarred), mode="r:gz") as archive:
        assert archive.extractfile("feedback.html").read() == b"for team_2_4214."
    assert note.endswith("libo_4215; ngal_4216.")


def test_canvas_feedback_replaces_the_graded_file_and_is_never_code(build_uploads):
    download = {"ann_4211_901_helper.py": b"", "ann_4211_902_linkedlist.py": WORK}
    message = "a\rprint(1)\x0cprint(2)\nprint(3)\0"
    files, _ = build_uploads(download, CANVAS_HEADER + "Ann,4211,A,,\n", file="linkedlist.py", message=message)
    assert not ast.parse(files.pop("ann_4211_902_feedback-linkedlist.py")).body and not files


def test_anonymous_canvas_download_can_be_returned(build_uploads):
    names = ["LATE_anon_Qr7tt_902_a.py", "anon_aB3xZ_901_a.py"]
    files, _ = build_uploads(dict.fromkeys(names, WORK), CANVAS_HEADER + "Ann,4211,A,N/A,\n")
    assert b"for anon_Qr7tt." in files[names[0]] and b"for anon_aB3xZ." in files[names[1]]


def test_grader_error_is_not_returned(build_uploads):
    files, [note] = build_uploads({"ann_4211_901_a.py": WORK}, CANVAS_HEADER + "Ann,4211,A,,\n", status="grader error")
    assert not files and "grader error" in note
