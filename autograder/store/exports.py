"""Writing the files of an output directory without ever overwriting one that a person wrote or edited."""

import hashlib
import zipfile
from collections.abc import Callable, Container, Sequence
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple

from autograder.files import write_atomically
from autograder.store.blobs import load_files
from autograder.store.record import ClassRecord
from autograder.store.submissions import StoredSubmission

BACKUP_DIRECTORY = "backups"


class ExportedFile(NamedTuple):
    source_digest: str  # of the data that the file was rendered from
    digest: str  # of the content; empty if the file must be backed up before it is replaced
    size: int
    mtime_ns: int


def back_up_submissions(record: ClassRecord, submissions: Sequence[StoredSubmission]) -> Path:
    """Write a zip with a directory for each student, and return its path."""
    path = _choose_backup_path(record, "-submissions.zip")
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "x", zipfile.ZIP_DEFLATED) as archive:
        for submission in submissions:
            for name, content in load_files(record.connection, submission.files_digest).items():
                archive.writestr(f"{submission.file_stem}/{name}".encode(errors="replace").decode(), content)
    return path


def _choose_backup_path(record: ClassRecord, suffix: str = "") -> Path:
    prefix = record.directory / BACKUP_DIRECTORY / f"{datetime.now():%Y-%m-%d-%H%M%S}"
    candidates = (Path(f"{prefix}-{number}{suffix}" if number else f"{prefix}{suffix}") for number in count())
    return next(path for path in candidates if not path.exists())


class ExportWriter:
    """Tracks what it writes in the record's `exports` table. The caller holds the record's "export" lock."""

    def __init__(self, record: ClassRecord) -> None:
        self._record = record
        rows = record.connection.execute("SELECT path, source_digest, digest, size, mtime_ns FROM exports")
        self._saved = {path: ExportedFile(*values) for path, *values in rows}
        self._files = dict(self._saved)
        self.backups: list[str] = []  # the files that were moved to `backup_directory`

    @cached_property
    def backup_directory(self) -> Path:
        return _choose_backup_path(self._record)

    def write_file(self, name: str, render: Callable[[], str | bytes], source_digest: str) -> None:
        """Call `render` and write its value, unless the file is unchanged since it was rendered from this source."""
        if not (self._is_untouched(name) and self._files[name].source_digest == source_digest):
            self.write_content(name, render(), source_digest)

    def write_content(self, name: str, content: str | bytes, source_digest: str = "") -> None:
        data = content.encode(errors="replace") if isinstance(content, str) else content
        digest = hashlib.sha256(data).hexdigest()
        self._back_up_if_foreign(name, digest)
        write_atomically(self._record.directory / name, data)
        self.register_file(name, source_digest, digest)

    def register_file(self, name: str, source_digest: str, digest: str) -> None:
        status = (self._record.directory / name).stat()
        self._files[name] = ExportedFile(source_digest, digest, status.st_size, status.st_mtime_ns)

    def is_exported(self, name: str) -> bool:
        return name in self._files and (self._record.directory / name).is_file()

    def rename_file(self, name: str, new_name: str) -> None:
        self._back_up_if_foreign(new_name)
        (self._record.directory / name).replace(self._record.directory / new_name)
        self._files[new_name] = self._files.pop(name)

    def delete_other_files(self, directory: str, kept_names: Container[str]) -> None:
        """Delete the exports below `directory` that are not in `kept_names`."""
        for name in [name for name in self._files if name.startswith(f"{directory}/") and name not in kept_names]:
            self._back_up_if_foreign(name)
            (self._record.directory / name).unlink(missing_ok=True)
            del self._files[name]

    def commit(self) -> None:
        """If the process dies before this, the next export at worst makes needless backups."""
        changed = [(name, *file) for name, file in self._files.items() if self._saved.get(name) != file]
        deleted = [[name] for name in self._saved.keys() - self._files.keys()]
        if changed or deleted:
            with self._record.begin_transaction():
                self._record.connection.executemany("REPLACE INTO exports VALUES (?, ?, ?, ?, ?)", changed)
                self._record.connection.executemany("DELETE FROM exports WHERE path = ?", deleted)
        self._saved = dict(self._files)

    def _is_untouched(self, name: str) -> bool:
        try:
            file, status = self._files[name], (self._record.directory / name).stat()
        except KeyError, OSError:
            return False
        return (file.size, file.mtime_ns) == (status.st_size, status.st_mtime_ns)

    def _back_up_if_foreign(self, name: str, new_digest: str = "") -> None:
        """Move the file to the backup directory unless its content is the last export or the new one."""
        path = self._record.directory / name
        if not path.exists():
            return
        known_digests = new_digest, self._files[name].digest if name in self._files else ""
        if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() not in known_digests:
            (self.backup_directory / name).parent.mkdir(parents=True, exist_ok=True)
            path.rename(self.backup_directory / name)
            self.backups.append(name)
