"""Zips of feedback files, named so that the LMS returns each one to its own student or group."""

import io
import json
import re
import textwrap
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
lazy import bz2
lazy import gzip
lazy import lzma
lazy import tarfile

from autograder.gradebook.feedback_text import format_feedback_text
from autograder.gradebook.gradebook import FilledGradebook
from autograder.intake.archive import TAR_SUFFIXES
from autograder.intake.downloads import canvas, moodle
from autograder.intake.submission import Submission
from autograder.results import Result

PAGE_NAME = "feedback.html"

type PageReader = Callable[[Submission], bytes]
type FeedbackFile = tuple[str, bytes]  # its path in the zip, and its content


@dataclass(frozen=True)
class FeedbackUploads:
    files: dict[str, bytes] = field(default_factory=dict)  # by file name
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class UploadFormat:
    file_name: str
    make_file: Callable[[Submission, Result, PageReader], FeedbackFile | None]  # None if the LMS cannot return one
    unsupported_reason: str


def build_feedback_uploads(
    rows: Sequence[tuple[Submission, Result]], filled: FilledGradebook, read_page: PageReader
) -> FeedbackUploads:
    """Return the upload for the gradebook's LMS. `read_page` returns a student's feedback page."""
    upload_format = UPLOAD_FORMATS.get(filled.lms)
    if not upload_format or not any(submission.lms == filled.lms for submission, _ in rows):
        return FeedbackUploads()
    unmatched = set(filled.unmatched)
    files: list[FeedbackFile] = []
    omitted: dict[str, list[str]] = {}
    for submission, result in rows:
        if submission.lms != filled.lms:
            reason = f"the work is not from a {filled.lms} download"
        elif submission.student in unmatched:  # its number may be someone else's in this assignment
            reason = "it matches no one in the gradebook"
        elif result.status == "grader error":
            reason = "of a grader error"
        elif file := upload_format.make_file(submission, result, read_page):
            files.append(file)
            continue
        else:
            reason = upload_format.unsupported_reason
        omitted.setdefault(reason, []).append(submission.student)
    notes = [f"Not in {upload_format.file_name}, because {why}: {'; '.join(who)}." for why, who in omitted.items()]
    return FeedbackUploads({upload_format.file_name: _build_zip(files)} if files else {}, notes)


def _make_moodle_file(submission: Submission, result: Result, read_page: PageReader) -> FeedbackFile | None:
    if not submission.lms_id:
        return None
    # Moodle takes the second underscore-separated part for the number, so the name must have no underscore.
    name = re.sub(r"[_/\\]", " ", submission.name)
    directory = f"{name}_{submission.lms_id}_assignsubmission_file"
    if directory not in submission.download_names:
        directory += "_"  # releases before 4.1 require it, and later ones accept it
    return f"{directory}/{PAGE_NAME}", read_page(submission)


def _make_canvas_file(submission: Submission, result: Result, read_page: PageReader) -> FeedbackFile | None:
    """The student gets the file under the name of their own upload, so it must be of the same type."""
    names = sorted(canvas.list_attachment_names(submission), key=lambda name: not name.endswith(f"_{result.file}"))
    for name in names:
        if content := _format_as_type(name.lower(), result, lambda: read_page(submission)):
            # Canvas takes a name whose last part starts with `link` for a URL submission, and ignores it.
            return re.sub(r"_(?=link[^_]*$)", "_feedback-", name.replace("\\", "_")), content
    return None


def _format_as_type(name: str, result: Result, read_page: Callable[[], bytes]) -> bytes | None:
    if name.endswith((".html", ".htm")):
        return read_page()
    if name.endswith(".zip"):
        return _build_zip([(PAGE_NAME, read_page())])
    if name.endswith(TAR_SUFFIXES):
        return _build_tar(name, read_page())
    text = f"Feedback on your submission. This file does not contain your work.\n\n{format_feedback_text(result)}\n"
    if name.endswith(".py"):
        return "".join(_comment_lines(text)).encode()
    if name.endswith(".ipynb"):
        cell = {"cell_type": "markdown", "metadata": {}, "source": textwrap.indent(text, "    ")}
        return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1).encode()
    if name.endswith((".md", ".qmd", ".rmd", ".myst")):
        return textwrap.indent(text, "    ").encode()
    return text.encode() if name.endswith(".txt") else None


def _comment_lines(text: str) -> Iterator[str]:
    return (f"# {line}".rstrip() + "\n" for line in text.splitlines())


def _build_zip(files: Iterable[FeedbackFile]) -> bytes:
    """The members have a fixed date, so that equal feedback gives equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files:
            info = zipfile.ZipInfo(name)
            info.external_attr = 0o644 << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _build_tar(name: str, page: bytes) -> bytes:
    buffer, info = io.BytesIO(), tarfile.TarInfo(PAGE_NAME)
    info.size = len(page)
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(info, io.BytesIO(page))
    compress = next(compress for suffixes, compress in TAR_COMPRESSORS.items() if name.endswith(suffixes))
    return compress(buffer.getvalue())


TAR_COMPRESSORS: dict[tuple[str, ...], Callable[[bytes], bytes]] = {
    (".tar",): bytes,
    (".tar.gz", ".tgz"): lambda data: gzip.compress(data, mtime=0),
    (".tar.bz2", ".tbz2"): lambda data: bz2.compress(data),
    (".tar.xz", ".txz"): lambda data: lzma.compress(data),
}
UPLOAD_FORMATS = {
    moodle.LMS: UploadFormat("moodle-feedback.zip", _make_moodle_file, "Moodle's default group has no number"),
    canvas.LMS: UploadFormat(
        "canvas-feedback.zip", _make_canvas_file, "no uploaded file is of a type that can hold it"
    ),
}
