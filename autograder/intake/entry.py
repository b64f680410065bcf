"""Directories and archives as one tree of entries. Links are never followed."""

import os
import re
import stat
import struct
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal
lazy import tempfile

from autograder.errors import SubmissionRejected
from autograder.intake.archive import (
    MB,
    TAR_SUFFIXES,
    ZIP_SUFFIXES,
    Member,
    Source,
    list_zip_members,
    open_source,
    read_tar_members,
)
from autograder.submission.formats import FORMATS, MAX_NOTEBOOK_BYTES, SOURCE_SUFFIXES, find_format
from autograder.submission.size_limits import MAX_DATA_FILE_BYTES

ARCHIVE_SUFFIXES = ZIP_SUFFIXES + TAR_SUFFIXES
POSSIBLE_CODE_SUFFIXES = tuple(suffix for entry in FORMATS for suffix in entry.suffixes)
IGNORED_NAMES = {"__macosx", "__pycache__", "site-packages", "node_modules", "thumbs.db", "desktop.ini"}
CORRUPTION_ERRORS = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, OverflowError, RuntimeError)


@dataclass(frozen=True, slots=True)
class Entry:
    """A file or directory, on disk or in an archive. It holds nothing open, so it survives a fork or a pickle."""

    name: str
    entry_type: Literal["file", "directory", "link"]  # "link" includes devices and pipes
    path: Path | None = None  # None in an archive
    size: int = 0
    members: tuple[Member, ...] = ()  # in an archive: the file itself, or everything below the directory
    prefix_length: int = 0  # of the directory's own path within its members' paths
    excluded_paths: frozenset[Path] = frozenset()

    @classmethod
    def from_path(cls, path: Path, excluded_paths: frozenset[Path] = frozenset()) -> Entry:
        status = path.lstat()
        name = os.fsencode(path.name).decode(errors="backslashreplace")
        if stat.S_ISDIR(status.st_mode):
            return cls(name, "directory", path, excluded_paths=excluded_paths)
        return cls(name, "file" if stat.S_ISREG(status.st_mode) else "link", path, status.st_size)

    @property
    def suffix(self) -> str:
        return self.name[len(self.stem) :].lower()

    @property
    def stem(self) -> str:
        return self.name if self.is_directory else re.sub(r"(?i)(?<=.)(\.tar|\.py|\.ipynb)?\.\w+\Z", "", self.name)

    @property
    def is_directory(self) -> bool:
        return self.entry_type == "directory"

    @property
    def is_archive(self) -> bool:
        return self.entry_type == "file" and self.name.lower().endswith(ARCHIVE_SUFFIXES)

    @property
    def is_code(self) -> bool:
        return self.entry_type == "file" and is_code_path(self.name)

    def list_children(self) -> list[Entry]:
        """Return a directory's entries, sorted by name, without the ignored ones."""
        with self._translate_errors():
            if self.path:
                paths = [path for path in self.path.iterdir() if not is_excluded(path, self.excluded_paths)]
                children = [Entry.from_path(path, self.excluded_paths) for path in paths]
            else:
                children = list(self._iterate_member_children())
        return sorted((child for child in children if not is_ignored(child.name)), key=lambda child: child.name)

    def _iterate_member_children(self) -> Iterator[Entry]:
        subdirectories: dict[str, list[Member]] = defaultdict(list)
        for member in self.members:
            name, slash, _ = member.path[self.prefix_length :].partition("/")
            if slash:
                subdirectories[name].append(member)
            elif name:
                yield Entry(name, "link" if member.is_link else "file", size=member.size, members=(member,))
        for name, members in subdirectories.items():
            yield Entry(name, "directory", members=tuple(members), prefix_length=self.prefix_length + len(name) + 1)

    def open_archive(self, temp_files: ExitStack) -> Entry:
        """Return the archive as a directory. A nested one is copied to a file that `temp_files` keeps open."""
        source = self.path or self._copy_to_temp_file(temp_files)
        with self._translate_errors():
            if self.name.lower().endswith(ZIP_SUFFIXES):
                return Entry(self.name, "directory", members=list_zip_members(source))
            with open_source(source) as file:
                return Entry(self.name, "directory", members=read_tar_members(file, _needs_content))

    def read(self, max_bytes: int | None = None) -> bytes:
        """Never return more than the declared size, whatever the stream holds."""
        with self._translate_errors(), self._open() as file:
            return file.read(min(self.size, max_bytes or self.size))

    def _copy_to_temp_file(self, temp_files: ExitStack) -> Source:
        # Outside `_translate_errors`: a full temporary directory is not the student's fault.
        copy = temp_files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        for chunk in self._read_chunks():
            copy.write(chunk)
        copy.seek(0)
        return copy

    def _read_chunks(self) -> Iterator[bytes]:
        with self._translate_errors(), self._open() as file:
            while chunk := file.read(MB):
                yield chunk

    def _open(self) -> AbstractContextManager[IO[bytes]]:
        return open_source(self.path) if self.path else self.members[0].open()

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, *CORRUPTION_ERRORS) as error:
            if isinstance(error, OSError) and error.strerror:  # gzip and bz2 report corruption as a bare OSError
                raise SubmissionRejected("unreadable", f"{self.name} cannot be read: {error.strerror}.") from None
            message = f"{self.name} cannot be unpacked: it is damaged or cut off."
            raise SubmissionRejected("unreadable", message) from None


def is_code_path(path: str) -> bool:
    return path.lower().endswith(SOURCE_SUFFIXES)


def is_code_file(path: str, content: bytes) -> bool:
    """Like `is_code_path`, and also true for a notebook with the suffix of a data file, such as `.txt`."""
    return is_code_path(path) or bool((found := find_format(path, content)) and not found.is_fallback)


def is_code_or_archive_path(path: str) -> bool:
    return path.lower().endswith(SOURCE_SUFFIXES + ARCHIVE_SUFFIXES)


def may_contain_code(path: str) -> bool:
    return path.lower().endswith(POSSIBLE_CODE_SUFFIXES + ARCHIVE_SUFFIXES)


def is_ignored(name: str) -> bool:
    return name.startswith(".") or name.lower() in IGNORED_NAMES


def is_excluded(path: Path, excluded_paths: frozenset[Path]) -> bool:
    """Whether `path` is in `excluded_paths`, or is a directory that contains nothing else."""
    is_ancestor = any(str(excluded).startswith(f"{path}{os.sep}") for excluded in excluded_paths)
    return path in excluded_paths or (
        is_ancestor and path.is_dir() and all(is_excluded(child, excluded_paths) for child in path.iterdir())
    )


def _needs_content(path: str, size: int) -> bool:
    """Whether `read_entries` may read this archive member, or it may be a download's index."""
    maximum = MAX_NOTEBOOK_BYTES if may_contain_code(path) or path.endswith(".yml") else MAX_DATA_FILE_BYTES
    return not any(map(is_ignored, path.split("/"))) and (size <= maximum or is_code_or_archive_path(path))
