"""Student identity in plain directories, and reading of submission files."""

import multiprocessing
import os
import pickle
import random
import stat
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from intake_helpers import POLYFIT, WORK, list_students, make_tar, make_zip, write_tree

from autograder.errors import SubmissionRejected, UsageError
from autograder.intake import archive, reader
from autograder.intake.discovery import Submission, find_submissions, read_files
from autograder.submission.size_limits import get_oversized

EXPORT = "polyfit_2025_11_04T12_30_45_123456.zip"


def list_files_by_student(*paths, excluded=()):
    return {s.student: list(s.read()) for s in find_submissions(paths, POLYFIT, excluded)}


def get_rejection(tmp_path, data):
    with pytest.raises(SubmissionRejected) as exception_info:
        read_files(write_tree(tmp_path, {"work.zip": data}) / "work.zip")
    return exception_info.value


MIXED_CLASS = {
    "alice/polyfit (1).ipynb": WORK,
    "alice/helper.py": b"",
    "bob.py": WORK,
    "bob.ipynb": WORK,
    "carol.zip": make_zip({"hw/Polyfit-2.PY": WORK}),
    "dave.pdf": b"%PDF",
    "empty/": b"",
    "j.doe/src/polyfit.py": WORK,
    "José.py": WORK,
    ".DS_Store": b"",
    "README.md": b"",
}


@pytest.mark.parametrize("input_form", ["directory", "pattern", "zip", "wrapped zip", "tar"])
def test_a_mixed_class_reads_the_same_however_it_is_given(tmp_path, input_form):
    directory = write_tree(tmp_path / "subs", MIXED_CLASS)
    wrapped = {f"subs/{name}": data for name, data in MIXED_CLASS.items()} | {"__MACOSX/subs/._bob.py": b""}
    write_tree(
        tmp_path,
        {"zip.zip": make_zip(MIXED_CLASS), "wrapped zip.zip": make_zip(wrapped), "a.tar.gz": make_tar(wrapped)},
    )
    paths = {"directory": [directory], "pattern": list(directory.iterdir()), "tar": [tmp_path / "a.tar.gz"]}.get(
        input_form, [tmp_path / f"{input_form}.zip"]
    )
    assert list(list_files_by_student(*paths).items()) == [
        ("alice", ["helper.py", "polyfit (1).ipynb"]),
        ("bob", ["bob.ipynb", "bob.py"]),
        ("carol", ["hw/Polyfit-2.PY"]),
        ("dave", ["dave.pdf"]),
        ("empty", []),
        ("j.doe", ["src/polyfit.py"]),
        ("José", ["José.py"]),
    ]


@pytest.mark.parametrize(
    ("files", "patterns", "expected"),
    [
        (["alice.py"], ["alice.py"], ["alice"]),
        (["subs/alice/polyfit.py"], ["subs"], ["alice"]),
        (["alice/polyfit.py", "alice/polyfit (1).ipynb"], ["alice"], ["alice"]),
        (["alice/polyfit/polyfit.py"], ["alice"], ["alice"]),
        (["a/polyfit.py", "b/polyfit.py"], ["*/polyfit.py"], ["a", "b"]),
        (["a/polyfit.py", "a/more.py", "b/polyfit.py", "c/mine.py"], ["*/*.py"], ["a", "b", "c"]),
        (["a/polyfit/x.py", "b/polyfit/x.py"], ["*/polyfit"], ["a", "b"]),
        (["mon/a.py", "mon/b.py", "tue/b.py", "tue/c.py"], ["*/*.py"], ["a", "c", "mon/b", "tue/b"]),
        (["mon/a.py", "mon/b.py", "tue/b.py", "tue/c.py"], ["*"], ["a", "c", "mon/b", "tue/b"]),
        (["subs/a.py", "subs/b.py", "late/c.py"], ["subs", "late/*"], ["a", "b", "c"]),
        (["a.py", "b.py"], ["*.py", "a.py"], ["a", "b"]),
        (["subs/polyfit.py", "subs/polyfit (1).py"], ["subs"], ["polyfit", "polyfit (1)"]),
        (["subs/hw_1_101_a.py", "subs/hw_1_102_b.py", "subs/hw_1_103_c.py"], ["subs"], None),
    ],
)
def test_paths_resolve_to_students(tmp_path, files, patterns, expected):
    write_tree(tmp_path, dict.fromkeys(files, WORK))
    paths = [path for pattern in patterns for path in tmp_path.glob(pattern)]
    assert list_students(*paths) == (expected or [Path(file).stem for file in files])


def test_one_students_directory_or_zip_is_one_student(tmp_path, monkeypatch):
    handout = {"polyfit.py": WORK, "helper.py": b"x = 1", "tests/test_it.py": b"", "report.pdf": b""}
    write_tree(tmp_path / "alice", handout)
    own = {"mine.py": WORK, "helper.py": b"", "data/x.csv": b""}
    write_tree(
        tmp_path, {"bob.zip": make_zip(handout), "carol.zip": make_zip(own), EXPORT: make_zip({"a.ipynb": WORK})}
    )
    monkeypatch.chdir(tmp_path / "alice")
    assert list_files_by_student(Path()) == {"alice": sorted(handout)}
    assert list_files_by_student(tmp_path / "bob.zip") == {"bob": sorted(handout)}
    assert list_files_by_student(tmp_path / "carol.zip") == {"carol": sorted(own)}
    assert list_files_by_student(tmp_path / EXPORT) == {EXPORT[:-4]: ["a.ipynb"]}


def test_a_directory_of_otter_exports_is_a_class(tmp_path):
    exports = [EXPORT, EXPORT.replace("12_30", "13_31")]
    write_tree(tmp_path, dict.fromkeys(exports, make_zip({"polyfit.ipynb": WORK})))
    assert list_students(tmp_path) == [name[:-4] for name in exports]


@pytest.mark.parametrize(
    "crafted_paths",
    [
        ["alice_4211_98765_polyfit.py", "bob_4212_98766_polyfit.py"],
        ["alice/polyfit.py", "bob/polyfit.py"],
        ["submitted/alice/polyfit/polyfit.py"],
        ["submission_metadata.yml", "submission_1/polyfit.py"],
        ["pyvenv.cfg", "polyfit/timestamp.txt"],
    ],
)
def test_submission_contents_do_not_affect_other_students(tmp_path, crafted_paths):
    write_tree(tmp_path, {"alice/hw/polyfit.py": WORK})
    write_tree(tmp_path / "mallory", dict.fromkeys(crafted_paths, WORK))
    for paths in ([tmp_path], list(tmp_path.iterdir())):
        alice, mallory = find_submissions(paths, POLYFIT)
        assert (alice.student, alice.read(), mallory.student) == ("alice", {"hw/polyfit.py": WORK}, "mallory")


@pytest.mark.parametrize("name", ["polyfit.py", EXPORT, "alice_1_2_x.py", "submission_metadata.yml"])
def test_file_name_does_not_affect_other_students(tmp_path, name):
    write_tree(tmp_path, {"alice.py": WORK, name: WORK})
    assert list_students(tmp_path) == ["alice", Path(name).stem]


def test_a_class_among_single_students_is_not_graded_as_one(tmp_path):
    write_tree(tmp_path, {f"subs/s{number}.py": WORK for number in range(10)} | {"late.py": WORK})
    late, subs = find_submissions([tmp_path / "subs", tmp_path / "late.py"], POLYFIT)
    assert late.read() == {"late.py": WORK}
    with pytest.raises(SubmissionRejected, match="whole class"):
        subs.read()


def test_the_output_is_not_a_submission(tmp_path):
    write_tree(tmp_path, {"a.py": WORK, "b.py": WORK, "marks.csv": b"", "graded/run 1/grades.csv": b""})
    excluded = [tmp_path / "graded/run 1", tmp_path / "marks.csv"]
    assert (
        list(list_files_by_student(tmp_path, excluded=excluded))
        == list(list_files_by_student(*tmp_path.iterdir(), excluded=excluded))
        == ["a", "b"]
    )
    with pytest.raises(UsageError, match="both"):
        list_files_by_student(tmp_path, excluded=[tmp_path])


def test_nothing_to_grade_is_an_error(tmp_path):
    with pytest.raises(UsageError, match="no submissions"):
        list_files_by_student(tmp_path)
    with pytest.raises(UsageError, match="absent: No such file"):
        list_files_by_student(tmp_path / "absent")


def test_file_stems_are_safe_and_unique(tmp_path):
    people = ["Ann Lee", "ann lee", "é", "e\u0301", "CON", "a:b", "a?b", "\x1b[2J", "x" * 300, "end."]
    write_tree(tmp_path, {"class.zip": make_zip({f"{person}/polyfit.py": WORK for person in people})})
    stems = {s.student: s.file_stem for s in find_submissions([tmp_path / "class.zip"], POLYFIT)}
    assert sorted(stems) == sorted(people)
    assert stems.pop("Ann Lee") == "Ann Lee" and stems.pop("e\u0301") == "e\u0301"
    assert all(stem.replace("-", "_").replace("_", "").isalnum() and len(stem) < 60 for stem in stems.values())
    assert len({stem.casefold() for stem in stems.values()}) == len(stems)


def test_ignored_files_and_virtualenvs_are_dropped_and_not_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_FILE_COUNT", 10)
    ignored = [".OTTER_LOG", "._a.py", "__MACOSX/a.py", ".ipynb_checkpoints/a.ipynb", "__pycache__/a.pyc"]
    ignored += [f"{directory}/{n}.py" for directory in (".git", ".venv/lib", "env/lib", "env/bin") for n in range(20)]
    files = dict.fromkeys([*ignored, "env/pyvenv.cfg", "polyfit.py", "lib/mine.py"], WORK)
    write_tree(tmp_path / "directory", files | {"../work.zip": make_zip(files)})
    for name in ("directory", "work.zip"):
        assert list(read_files(tmp_path / name)) == ["lib/mine.py", "polyfit.py"]


def test_only_the_latest_otter_export_is_opened(tmp_path):
    earlier = EXPORT.replace("11_04", "10_30")
    write_tree(tmp_path, {earlier: b"cut off", EXPORT: make_zip({"polyfit.ipynb": WORK, ".OTTER_LOG": b"pickle"})})
    assert read_files(tmp_path) == {"polyfit.ipynb": WORK}


def test_oversized_data_files_are_left_out_with_a_reason(tmp_path):
    parts = {f"part{number}.bin": bytes((4 << 20) + number) for number in range(6)}
    write_tree(tmp_path, {"work.zip": make_zip({"talk.mp4": bytes(60 << 20), "data.csv": b"1", "a.py": WORK} | parts)})
    files = read_files(tmp_path)
    messages = get_oversized(files)
    assert sorted(messages) == ["part4.bin", "part5.bin", "talk.mp4"]
    assert "talk.mp4 (60.0 MB)" in messages["talk.mp4"] and "at most 5 MB" in messages["talk.mp4"]
    assert "20 MB in total" in messages["part5.bin"]
    assert files.keys().isdisjoint(messages) and (files["data.csv"], files["part3.bin"]) == (b"1", parts["part3.bin"])


def test_large_notebook_saved_as_text_is_not_a_data_file(tmp_path):
    notebook = b'{"cells": [{"cell_type": "code", "source": "x = 1", "outputs": ["%b"]}]}' % (b"0" * (6 << 20))
    files = read_files(write_tree(tmp_path, {"work.txt": notebook, "log.txt": b"0" * (6 << 20)}))
    assert (files["work.txt"], list(get_oversized(files))) == (notebook, ["log.txt"])


def test_member_paths_cannot_escape_or_collide(tmp_path):
    unsafe_paths = ["../../a.py", "/etc/b.py", "C:\\x\\..\\c.py", "d", "d/e.py", "F.py", "f.py", "n" * 300 + ".py"]
    write_tree(tmp_path, {"work.zip": make_zip({name: name.encode() for name in unsafe_paths})})
    files = read_files(tmp_path / "work.zip")
    assert sorted(data.decode() for data in files.values()) == sorted(unsafe_paths)
    assert not any(name.startswith("/") or ".." in name or ":" in name or "\\" in name for name in files)
    assert read_files(write_tree(tmp_path / "copy", files)) == files


def test_links_and_pipes_are_never_followed(tmp_path):
    secret = write_tree(tmp_path / "secret", {"solution.py": b"secret"})
    link = zipfile.ZipInfo("link.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    subs = write_tree(tmp_path / "subs", {"a/a.py": WORK, "b.zip": make_zip({link: b"/etc/passwd"})})
    (subs / "a/link.py").symlink_to(secret / "solution.py")
    (subs / "a/directory").symlink_to(secret)
    os.mkfifo(subs / "a/pipe.py")
    (subs / "c.py").symlink_to(secret / "solution.py")
    (subs / "d").symlink_to(secret)
    for paths in ([subs], list(subs.iterdir())):
        regular, *linked = find_submissions(paths, POLYFIT)
        assert regular.read() == {"a.py": WORK} and len(linked) == 3
        for submission in linked:
            with pytest.raises(SubmissionRejected, match="link"):
                submission.read()


def test_unreadable_zips_name_the_cause(tmp_path):
    valid = make_zip({"a.py": WORK}, zipfile.ZIP_STORED)
    locked = bytearray(valid)
    locked[valid.index(b"PK\x01\x02") + 8] |= 1
    for data, cause in [
        (b"", "damaged"),
        (valid[:-10], "damaged"),
        (valid.replace(b"rmse", b"RMSE"), "damaged"),
        (bytes(locked), "password"),
        (make_zip({"a.py": WORK}, zipfile.ZIP_BZIP2), "compression method"),
    ]:
        rejection = get_rejection(tmp_path, data)
        assert rejection.status == "unreadable" and cause in rejection.message


def test_zip_bombs_are_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_ARCHIVE_MEMBERS", 500)
    monkeypatch.setattr(reader, "MAX_FILE_COUNT", 100)
    nested = make_zip({"a.py": WORK})
    for _ in range(reader.MAX_ARCHIVE_DEPTH):
        nested = make_zip({"inner.zip": nested})
    for data, cause in [
        (make_zip({"a.py": bytes(reader.MAX_CODE_BYTES + 1)}), "MB of modules"),
        (nested, "levels of archives"),
        (make_zip({"a/" * 5000 + "a.py": b""}), "levels of directories"),
        (make_zip({f"{n}.txt": b"" for n in range(101)}), "100 files"),
        (make_zip({f".git/{n}": b"" for n in range(501)}), "500"),
        (make_zip({f"{z}.zip": make_zip({f".git/{n}": b"" for n in range(200)}) for z in range(3)}), "500"),
    ]:
        rejection = get_rejection(tmp_path, data)
        assert rejection.status == "too large" and cause in rejection.message


def test_corrupted_zip_is_read_or_rejected(tmp_path):
    rng = random.Random(0)
    valid = make_zip({"a/é.py": WORK, "in.zip": make_zip({"b.py": WORK}, zipfile.ZIP_STORED)}, zipfile.ZIP_STORED)
    read_count = 0
    for _ in range(1000):
        data = bytearray(valid)
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(len(data))] = rng.choice([0, 8, 255, rng.randrange(256)])
        for submission in find_submissions([write_tree(tmp_path, {"x.zip": data}) / "x.zip"], POLYFIT):
            with suppress(SubmissionRejected):
                read_count += bool(submission.read())
    assert 0 < read_count < 1500


def test_a_class_zip_is_listed_once_and_read_from_any_process(tmp_path, monkeypatch):
    write_tree(tmp_path, {"class.zip": make_zip({f"s{n:02}/polyfit.py": b"%d" % n for n in range(40)})})
    submissions = find_submissions([tmp_path / "class.zip"], POLYFIT)
    assert len(pickle.dumps(submissions[0])) < 1000
    monkeypatch.delattr(zipfile, "ZipFile")
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(Submission.read, submissions) == [{"polyfit.py": b"%d" % n} for n in range(40)]


@pytest.mark.parametrize(
    ("solution", "suffix", "work"),
    [
        ("class Stack: ...", ".py", b"class Stack(list):\n    pass"),
        ("total = 1\nmean = 2", ".py", b"total, mean = 1, 2"),
        ("total = 1", ".ipynb", b'{"cells": [{"cell_type": "code", "source": "x = 1\\ntotal: int = x"}]}'),
        ("def f(): ...", ".qmd", b"```{python}\nf = lambda: 1\n```"),
        ("def f(): ...", ".md", b"```{code-cell}\ndef f (): ...\n```"),
    ],
)
def test_file_with_the_handouts_name_does_not_merge_a_class(tmp_path, solution, suffix, work):
    assignment = replace(POLYFIT, reference_directory=write_tree(tmp_path, {"solution.py": solution.encode()}))
    directory = write_tree(tmp_path / "subs", {"polyfit.py": work, f"alice{suffix}": work})
    assert list_students(directory, assignment=assignment) == ["alice", "polyfit"]
    write_tree(tmp_path / "bob", {"polyfit.py": work, "helper.py": b"x = 1", "notes.md": b"total = 1"})
    assert list_students(tmp_path / "bob", assignment=assignment) == ["bob"]


def test_sections_with_a_file_under_the_handouts_name_are_not_merged(tmp_path):
    paths = ["mon/polyfit.py", "mon/a.py", "mon/b.py", "tue/polyfit.py", "tue/c.py", "tue/d.py"]
    write_tree(tmp_path, dict.fromkeys(paths, WORK))
    assert list_students(*tmp_path.glob("*")) == ["a", "b", "c", "d", "mon/polyfit", "tue/polyfit"]
    with pytest.raises(UsageError, match="mon may be one student or a class"):
        list_students(*tmp_path.glob("*/*.py"))


def test_small_class_next_to_a_single_student_is_not_graded_as_one(tmp_path):
    write_tree(tmp_path, dict.fromkeys(["subs/a.py", "subs/b.py", "late.py"], WORK))
    late, subs = find_submissions([tmp_path / "subs", tmp_path / "late.py"], POLYFIT)
    assert not late.problem and "whole class" in subs.problem


@pytest.mark.parametrize("late_paths", [["late.py"], ["late.py", "c", "d"]])
def test_class_among_selected_students_is_an_error(tmp_path, late_paths):
    files = ["subs/a.py", "subs/b/polyfit.py", "late.py", "c/polyfit.py", "d/mine.py", "notes.txt"]
    write_tree(tmp_path, dict.fromkeys(files, WORK))
    with pytest.raises(UsageError, match="subs seems to hold a class"):
        list_students(tmp_path / "subs", *(tmp_path / path for path in late_paths))
    assert list_students(tmp_path / "c", tmp_path / "d", tmp_path / "late.py") == ["c", "d", "late"]


@pytest.mark.parametrize("wrapper", ["", "assignment_1_export/"])
@pytest.mark.parametrize("students", [["x"], ["x", "y"]])
def test_class_directory_and_gradescope_export_are_both_classes(tmp_path, wrapper, students):
    index = "".join(f"submission_{i}:\n  :submitters:\n  - :sid: {sid}\n" for i, sid in enumerate(students))
    export = {f"submission_{i}/polyfit.py": WORK for i in range(len(students))}
    write_tree(tmp_path / "export" / wrapper, export | {"submission_metadata.yml": index.encode()})
    write_tree(tmp_path / "subs", {"a.py": WORK, "b/polyfit.py": WORK})
    assert list_students(tmp_path / "subs", tmp_path / "export") == ["a", "b", *students]


def test_notebooks_of_one_assignment_are_one_student(tmp_path):
    assignment = SimpleNamespace(name="ps1", file_stems=("part1", "part2"), outline=SimpleNamespace(names=()))
    write_tree(tmp_path, {f"{student}/part{number}.ipynb": b"{}" for student in ("ann", "bo") for number in (1, 2)})
    assert list_students(tmp_path / "ann", assignment=assignment) == ["ann"]
    for paths in ([tmp_path], tmp_path.glob("*"), tmp_path.glob("*/*")):
        assert list_students(*paths, assignment=assignment) == ["ann", "bo"]
