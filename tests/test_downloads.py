"""Downloads in the layout of each LMS. All the students are synthetic."""

from datetime import UTC, datetime

import pytest
from intake_helpers import POLYFIT, WORK, list_students, make_tar, make_zip, write_tree

from autograder.errors import SubmissionRejected, UsageError
from autograder.intake.discovery import find_submissions


@pytest.fixture(params=["zipped", "unzipped", "unzipped in a directory", "tar"])
def read_download(request, tmp_path):
    def read(files):
        write_tree(tmp_path, {"download.zip": make_zip(files), "download.tgz": make_tar(files)})
        write_tree(tmp_path / "outer/download", files)
        path = {"zipped": "download.zip", "tar": "download.tgz", "unzipped": "outer/download"}.get(
            request.param, "outer"
        )
        return {s.student: s for s in find_submissions([tmp_path / path], POLYFIT)}

    return read


def read_all_files(submissions):
    return {student: submission.read() for student, submission in submissions.items()}


def test_canvas(read_download):
    submissions = read_download(
        {
            "doejane_4211_98765_polyfit-1.py": b"1",
            "doejane_4211_98766_my helper.py": b"2",
            "doejane_LATE_4300_98770_polyfit.zip": make_zip({"polyfit.py": b"3"}),
            "garcíajosé_17_98771_doejane_4211_99999_polyfit.py": b"4",
            "van_der_berg_18_98772_x_7_assignsubmission_file_polyfit.py": b"5",
            "team2_19_text.html": b"6",
            "LATE_anon_aB3x9_98773_polyfit.py": b"7",
            "emailed.py": b"8",
        }
    )
    assert read_all_files(submissions) == {
        "doejane_4211": {"polyfit-1.py": b"1", "my helper.py": b"2"},
        "doejane_4300": {"polyfit.py": b"3"},
        "garcíajosé_17": {"doejane_4211_99999_polyfit.py": b"4"},
        "van_der_berg_18": {"x_7_assignsubmission_file_polyfit.py": b"5"},
        "team2_19": {"team2_19_text.html": b"6"},
        "anon_aB3x9": {"polyfit.py": b"7"},
        "emailed": {"emailed.py": b"8"},
    }
    assert (submissions["doejane_4300"].lms, submissions["doejane_4300"].lms_id) == ("Canvas", "4300")
    assert [student for student, s in submissions.items() if s.is_late] == ["anon_aB3x9", "doejane_4300"]
    assert submissions["doejane_4211"].download_names == (
        "doejane_4211_98765_polyfit-1.py",
        "doejane_4211_98766_my helper.py",
    )


def test_many_files_named_for_another_layout_do_not_change_the_detected_format(read_download):
    crafted = {f"mallory_2_{n}_Ann_{n}_assignsubmission_file_a.py": WORK for n in range(100, 120)}
    assert list(read_download({"ann_1_10_polyfit.py": WORK} | crafted)) == ["ann_1", "mallory_2"]


def test_two_downloads_keep_the_later_attempt(tmp_path):
    first = {"ann_1_99_old.py": b"", "bob_2_98_b.py": b""}
    write_tree(tmp_path, {"b.zip": make_zip(first), "a.zip": make_zip({"ann_1_100_new.py": b"", "cy_3_101_c.py": b""})})
    submissions = find_submissions(list(tmp_path.iterdir()), POLYFIT)
    assert [list(submission.read()) for submission in submissions] == [["new.py"], ["b.py"], ["c.py"]]


def test_moodle(read_download):
    submissions = read_download(
        {
            "Jane Doe_12_assignsubmission_file/polyfit.py": b"1",
            "Jane Doe_13_assignsubmission_file_/polyfit.py": b"2",
            "s1_Bo Li_14_assignsubmission_file_polyfit.py": b"3",
            "s1_Bo Li_14_assignsubmission_file_Jane Doe_12_assignsubmission_file_x.py": b"4",
            "Default group_assignsubmission_file/polyfit.py": b"5",
        }
    )
    assert read_all_files(submissions) == {
        "Jane Doe_12": {"polyfit.py": b"1"},
        "Jane Doe_13": {"polyfit.py": b"2"},
        "s1_Bo Li_14": {"polyfit.py": b"3", "Jane Doe_12_assignsubmission_file_x.py": b"4"},
        "Default group": {"polyfit.py": b"5"},
    }


def test_blackboard_never_mixes_attempts(read_download):
    submissions = read_download(
        {
            "HW_1_j_doe_attempt_2025-01-09-10-00-00.txt": b"Name: Jane Doe (j_doe)\r\nAssignment: HW_1\r\n",
            "HW_1_j_doe_attempt_2025-01-09-10-00-00_helper.py": b"old",
            "HW_1_j_doe_attempt_2025-01-10-09-00-00_polyfit.py": b"new",
            "HW_1_bo_attempt_2025-01-08-09-00-00_j_doe_attempt_2030-01-01-00-00-00_x.py": b"bo",
            "HW_1_cy_attempt_2025-01-08-09-00-00.txt": b"",
        }
    )
    assert read_all_files(submissions) == {
        "j_doe": {"polyfit.py": b"new"},
        "bo": {"j_doe_attempt_2030-01-01-00-00-00_x.py": b"bo"},
        "cy": {},
    }
    assert submissions["j_doe"].name == "Jane Doe"
    assert submissions["j_doe"].submitted_at == datetime(2025, 1, 10, 9)


def test_brightspace_orders_attempts_by_time(read_download):
    submissions = read_download(
        {
            "index.html": b"",
            "11-900 - Jane Doe - Dec 5, 2024 1149 AM - helper.py": b"old",
            "11-900 - Jane Doe - Dec 5, 2024 115 PM - hw - final.py": b"new",
            "11-900 - Jane Doe - Dec 5, 2024 1230 PM - polyfit.py": b"old",
            "12-900 - Jane Doe - Dec 31, 2024 1159 PM/polyfit.py": b"old",
            "12-900 - Jane Doe - Jan 1, 2025 1201 AM/polyfit.py": b"new",
            "13-900 - Léa Roy - 5 déc. 2024 1149 - a.py": b"",
            "13-900 - Léa Roy - 6 déc. 2024 1149 - a.py": b"",
        }
    )
    with pytest.raises(SubmissionRejected, match="several attempts"):
        submissions.pop("Léa Roy_13").read()
    assert read_all_files(submissions) == {
        "Jane Doe_11": {"hw - final.py": b"new"},
        "Jane Doe_12": {"polyfit.py": b"new"},
    }
    assert [s.submitted_at for s in submissions.values()] == [datetime(2024, 12, 5, 13, 15), datetime(2025, 1, 1, 0, 1)]


GRADESCOPE = """---
submission_1:
  :submitters:
  - :name: Jane Doe
    :sid: '007'
    :email: jane@example.edu
  - :name: Bo Li
    :sid:
    :email: bo@example.edu
  :results:
    output: |
      submission_2:

        :submitters: []
  :history:
  - :created_at: 2030-01-01 10:00:00.000000000 Z
    :submitters:
    - :name: Someone Else
  :created_at: 2025-01-02 10:00:00.000000000 Z
submission_2:
  :submitters:
  - :name: Jane Doe
    :sid: '8'
    :email: doe@example.edu
  :created_at: 2025-01-03 10:00:00.000000000 Z
"""


def test_gradescope_gives_each_member_of_a_group_a_submission(read_download):
    files = {
        "submission_metadata.yml": GRADESCOPE.encode(),
        "submission_1/a.py": b"1",
        "submission_2/a.py": b"2",
    }
    submissions = read_download({f"assignment_5_export/{name}": data for name, data in files.items()})
    assert read_all_files(submissions) == {
        "bo@example.edu": {"a.py": b"1"},
        "doe@example.edu": {"a.py": b"2"},
        "jane@example.edu": {"a.py": b"1"},
    }
    assert submissions["jane@example.edu"].ids == ("jane@example.edu", "007")
    assert submissions["jane@example.edu"].submitted_at == datetime(2025, 1, 2, 10, tzinfo=UTC)


def test_a_damaged_gradescope_index_is_an_error(read_download):
    with pytest.raises(UsageError, match="damaged"):
        read_download({"submission_metadata.yml": b"a: [", "submission_1/a.py": b""})


@pytest.mark.parametrize(("directory_name", "has_timestamps"), [("polyfit", True), ("polyfit", False), ("ps1", True)])
def test_nbgrader_gives_only_this_assignment(read_download, directory_name, has_timestamps):
    files = {f"ann/{directory_name}/a.ipynb": WORK, "ann/other/b.ipynb": b"", f"bob/{directory_name}/a.ipynb": WORK}
    if has_timestamps:
        directories = [f"ann/{directory_name}", "ann/other", f"bob/{directory_name}", "cy/other"]
        files |= {f"{directory}/timestamp.txt": b"2025-01-02 10:00:00.000000 UTC" for directory in directories}
    submissions = read_all_files(read_download({f"submitted/{name}": data for name, data in files.items()}))
    assert {student: set(files) - {"timestamp.txt"} for student, files in submissions.items()} == {
        "ann": {"a.ipynb"},
        "bob": {"a.ipynb"},
    }


def test_nbgrader_keeps_unreadable_work_and_ignores_a_stray_file(read_download):
    files = {"ann/ps1/a.ipynb": WORK, "bob/ps1/a.pdf": b"%PDF", "cy/ps1/a.ipynb": WORK, "cy/redo/b.ipynb": WORK}
    files |= {f"{path.rpartition('/')[0]}/timestamp.txt": b"" for path in files} | {"cy/notes.txt": b"Sorry."}
    submissions = read_all_files(read_download({f"submitted/{name}": data for name, data in files.items()}))
    assert {student: set(files) - {"timestamp.txt"} for student, files in submissions.items()} == {
        "ann": {"a.ipynb"},
        "bob": {"a.pdf"},
        "cy": {"a.ipynb"},
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2025-01-02 10:00:00.000000 UTC", "2025-01-02T10:00:00+00:00"),
        ("2025-07-02 10:00:00 America/Los_Angeles\n", "2025-07-02T10:00:00-07:00"),
        ("2025-01-02 10:00:00 PST", "2025-01-02T10:00:00"),
        ("2025-01-02 10:00:00 ../../etc/passwd", None),
        ("yesterday", None),
    ],
)
def test_nbgrader_timestamp(tmp_path, text, expected):
    write_tree(tmp_path, {"submitted/ann/ps1/a.ipynb": WORK, "submitted/ann/ps1/timestamp.txt": text.encode()})
    [submission] = find_submissions([tmp_path / "submitted"], POLYFIT)
    assert (submission.submitted_at and submission.submitted_at.isoformat()) == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["team_1_4211_901_a.py", "team_2_4212_902_b.py"], ["team_1_4211", "team_2_4212"]),
        (["team_1_LATE_4211_901_a.py", "team_12_4212_text.html"], ["team_12_4212", "team_1_4211"]),
        (["owls_2027_4211_901_polyfit.py", "owls_2027_4211_902_b.py"], ["owls_2027_4211"]),
        (["owls_7_4211_901_a.py", "larks_4300_905_a.py"], ["larks_4300", "owls_7_4211"]),
        (["owls_1_4211_901_a.py", "owls_2_4212_902_a.py"], ["owls_1_4211", "owls_2_4212"]),
        # The third number belongs to the student's file name.
        (["ann_11_901_1_intro.py", "bo_12_902_1_intro.py"], ["ann_11", "bo_12"]),
        (["ann_11_901_20271234_a.py", "bo_12_902_a.py"], ["ann_11", "bo_12"]),
        (["ann_4211_901_20271234_a.py", "ann_4212_902_20275678_a.py"], ["ann_4211", "ann_4212"]),
        (["ann_11_901_100_polyfit.py", "ann_11_902_200_polyfit.py", "bo_12_903_a.py"], ["ann_11", "bo_12"]),
        # Several files of one student.
        (["ann_4211_901_polyfit.py", "ann_4211_902_old.py", "ann_4211_903_report.pdf"], ["ann_4211"]),
        (["ann_4211_901_a.py", "ann_4211_902_b.py", "bo_4212_903_c.py"], ["ann_4211", "bo_4212"]),
        (["ann_4211_901_polyfit.py", "ann_4211_902_b.py", "ann_4212_903_polyfit.py"], ["ann_4211", "ann_4212"]),
    ],
)
def test_canvas_names_with_extra_numbers(tmp_path, names, expected):
    assert list_students(write_tree(tmp_path, dict.fromkeys(names, WORK))) == expected


@pytest.mark.parametrize(
    "names",
    [
        ["lab_1_1001_alice.py", "lab_1_1002_bob.py"],
        ["lab_1_1001_alice.py", "lab_1_1002_bob.pdf"],
        ["lab_1_1001_alice.py", "lab_1_1002_polyfit.py", "lab_1_1003_cy.py"],
        ["lab_1_1001_polyfit.py", "lab_1_1002_polyfit.py"],
        ["lab_1_1001_alice.py", "lab_1_1002_bob.py", "lab_2_1003_alice.py", "lab_2_1004_dave.py"],
        ["cs_101_1001_alice.py", "cs_101_1002_bob.py", "cs_102_1003_cy.py"],
        ["hw_1_1001_alice.py", "hw_1_1002_bob.py", "lab_1_1003_cy.py"],
        ["hw_1_2_1001_alice.py", "hw_1_2_1002_bob.py"],
    ],
)
def test_course_naming_scheme_is_not_taken_for_canvas(tmp_path, names):
    assert list_students(write_tree(tmp_path, dict.fromkeys(names, WORK))) == [name.split(".")[0] for name in names]


@pytest.mark.parametrize(
    "names",
    [
        ["cs_101_1001_alice.py", "cs_101_1002_bob.py"],
        ["mon_1_1001_alice.py", "mon_1_1002_bob.py", "tue_2_1003_cy.py", "tue_2_1004_di.py"],
        ["mon_101_1001_alice.py", "mon_101_1002_bob.py", "tue_102_1003_cy.py", "tue_102_1004_di.py"],
    ],
)
def test_ambiguous_naming_scheme_is_an_error(tmp_path, names):
    with pytest.raises(UsageError, match=r"alice\.py and .*bob\.py may be two students"):
        list_students(write_tree(tmp_path, dict.fromkeys(names, WORK)))


def test_brightspace_namesakes_when_the_first_number_is_constant(tmp_path):
    names = [f"900-{n} - {name} - Dec 5, 2024 1149 AM - a.py" for n, name in enumerate(["Al Ng", "Al Ng", "Bo Li"], 1)]
    assert list_students(write_tree(tmp_path, dict.fromkeys(names, WORK))) == ["Al Ng_1", "Al Ng_2", "Bo Li_3"]
