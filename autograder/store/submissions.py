"""A submission whose files are in the class record, so that it no longer depends on the download."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import msgspec

from autograder.errors import RejectionStatus, SubmissionRejected
from autograder.intake.submission import Submission
from autograder.store.blobs import load_files, save_files
from autograder.store.cache import Files, compute_digest
from autograder.store.database import connect


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredSubmission(Submission):
    database_path: Path
    files_digest: str = ""  # empty if the result was imported from release 0.1, which stored no files
    rejection: tuple[RejectionStatus, str] | None = None  # why the files could not be read from the download

    def read(self) -> Files:
        """Return the files by relative path. It opens its own connection, so any process may call it."""
        if self.rejection:
            raise SubmissionRejected(*self.rejection)
        with closing(connect(self.database_path)) as connection:
            return load_files(connection, self.files_digest)


_METADATA_TYPES: dict[str, Any] = {
    field.name: field.type for field in fields(StoredSubmission) if field.name not in ("entries", "database_path")
}
_Metadata = msgspec.defstruct("_Metadata", [(name, type_, msgspec.UNSET) for name, type_ in _METADATA_TYPES.items()])


def store_submission(connection: sqlite3.Connection, database_path: Path, submission: Submission) -> StoredSubmission:
    """Copy the files of `submission` into the database. This does not add the student to the class."""
    values = {field.name: getattr(submission, field.name) for field in fields(Submission) if field.name != "entries"}
    try:
        values["files_digest"] = save_files(connection, submission.read())
    except SubmissionRejected as error:
        values["rejection"] = error.status, error.message.encode(errors="backslashreplace").decode()
        values["files_digest"] = compute_digest(values["rejection"])
    return StoredSubmission(**values, database_path=database_path)


def encode_metadata(submission: StoredSubmission) -> bytes:
    return msgspec.json.encode({name: getattr(submission, name) for name in _METADATA_TYPES})


def decode_metadata(data: bytes, database_path: Path) -> StoredSubmission:
    """A field that `Submission` gained after `data` was stored gets its default."""
    values = msgspec.structs.asdict(msgspec.json.decode(data, type=_Metadata))
    present = {name: value for name, value in values.items() if value is not msgspec.UNSET}
    return StoredSubmission(**present, database_path=database_path)
