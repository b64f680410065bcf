"""Reads one student's entries into memory, within the size limits."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace

from autograder.errors import SubmissionRejected
from autograder.intake import archive
from autograder.intake.archive import MB
from autograder.intake.entry import (
    Entry,
    is_code_file,
    is_code_or_archive_path,
    is_code_path,
    is_ignored,
    may_contain_code,
)
from autograder.submission.formats import MAX_NOTEBOOK_BYTES
from autograder.submission.selection import UNREADABLE
from autograder.submission.size_limits import MAX_DATA_FILE_BYTES, OVERSIZED, find_oversized

MAX_CODE_BYTES = 50 * MB  # all modules and notebooks together
MAX_TOTAL_BYTES = 1024 * MB
MAX_NESTED_ARCHIVE_BYTES = 400 * MB  # nested archives are copied out whole, virtual environments included
MAX_FILE_COUNT = 10_000
MAX_DIRECTORY_DEPTH = 30
MAX_ARCHIVE_DEPTH = 4
MAX_TAR_COUNT = 10

VIRTUALENV_MARKERS = {"pyvenv.cfg", "conda-meta"}
VIRTUALENV_NAMES = VIRTUALENV_MARKERS | {"bin", "etc", "include", "lib", "lib64", "library", "scripts", "share"}
OTTER_EXPORT = re.compile(r"(?P<stem>.*)_(?P<time>\d{4}_\d\d_\d\dT\d\d_\d\d_\d\d_\d+).*\.zip", re.IGNORECASE)


def read_entries(entries: Sequence[Entry]) -> dict[str, bytes]:
    """Return one student's files by relative path. A single directory or archive is the root.

    A file that is left out has a key of its path plus `UNREADABLE` or `OVERSIZED`, whose value is the reason.
    """
    if len(entries) == 1 and entries[0].is_directory:
        entries = entries[0].list_children()
    with ExitStack() as temp_files:
        walker = _TreeWalker(temp_files)
        file_entries = dict(walker.walk_files(entries, prefix="", archive_depth=0))
        if walker.link_path and not file_entries:
            message = f"{walker.link_path} is a link or a special file. Submit the file itself."
            raise SubmissionRejected("unreadable", message)
        oversized = find_oversized(walker.data_sizes)
        files = {path + OVERSIZED: message.encode() for path, message in oversized.items()}
        for path, entry in file_entries.items():
            if path not in oversized:
                with walker.record_read_error(path):
                    files[path] = entry.read()
    if walker.read_errors and not any(map(is_code_path, files)):
        raise next(iter(walker.read_errors.values()))
    files |= {path + UNREADABLE: error.message.encode() for path, error in walker.read_errors.items()}
    return dict(sorted(files.items()))


@dataclass
class _TreeWalker:
    """Lists a submission, and rejects it by its declared sizes before any file is read."""

    temp_files: ExitStack
    read_errors: dict[str, SubmissionRejected] = field(default_factory=dict)
    data_sizes: dict[str, int] = field(default_factory=dict)  # of the files that are not code, by path
    link_path: str = ""
    file_count: int = 0
    member_count: int = 0
    code_bytes: int = 0
    nested_archive_bytes: int = 0
    tar_count: int = 0
    tar_bytes: int = 0
    tar_memory_bytes: int = 0
    total_bytes: int = 0

    def walk_files(self, entries: Sequence[Entry], prefix: str, archive_depth: int) -> Iterator[tuple[str, Entry]]:
        _check_limit(prefix.count("/"), MAX_DIRECTORY_DEPTH, f"{MAX_DIRECTORY_DEPTH} levels of directories")
        self.file_count += len(entries)
        _check_limit(self.file_count, MAX_FILE_COUNT, f"{MAX_FILE_COUNT:,} files")
        entries = list(_sanitize_names(_drop_ignored(entries)))
        for entry in entries:
            path = prefix + entry.name
            if entry.entry_type == "link":
                self.link_path = path
            elif entry.is_directory:
                yield from self.walk_files(entry.list_children(), f"{path}/", archive_depth)
            elif entry.is_archive:
                with self.record_read_error(path):
                    yield from self._walk_archive(entry, prefix, archive_depth + 1, has_siblings=len(entries) > 1)
            else:
                self._count_file(path, entry)
                yield path, entry

    @contextmanager
    def record_read_error(self, path: str) -> Iterator[None]:
        """One unreadable file must not prevent grading the others."""
        try:
            yield
        except SubmissionRejected as rejection:
            if rejection.status != "unreadable":
                raise
            self.read_errors[path] = rejection

    def _walk_archive(self, entry: Entry, prefix: str, depth: int, has_siblings: bool) -> Iterator[tuple[str, Entry]]:
        directory = self._open_archive(entry, depth)
        is_data = not any(is_code_or_archive_path(member.path) for member in directory.members)
        if is_data and (has_siblings or prefix):  # the student's code may open it by name
            self._count_file(prefix + entry.name, entry)
            yield prefix + entry.name, entry
        else:
            child_prefix = f"{prefix}{entry.name}/" if has_siblings else prefix
            yield from self.walk_files(directory.list_children(), child_prefix, depth)

    def _open_archive(self, entry: Entry, depth: int) -> Entry:
        is_tar = entry.name.lower().endswith(archive.TAR_SUFFIXES)
        if entry.members:
            self.nested_archive_bytes += entry.size
        _check_limit(depth, MAX_ARCHIVE_DEPTH, f"{MAX_ARCHIVE_DEPTH} levels of archives")
        _check_limit(
            self.nested_archive_bytes,
            MAX_NESTED_ARCHIVE_BYTES,
            f"{MAX_NESTED_ARCHIVE_BYTES // MB} MB of nested archives",
        )
        if is_tar:  # listing one decompresses it, even if it turns out to be damaged
            self.tar_count += 1
            _check_limit(self.tar_count, MAX_TAR_COUNT, f"{MAX_TAR_COUNT} tar archives")
        directory = entry.open_archive(self.temp_files)
        for member in directory.members:
            if isinstance(member, archive.TarMember):
                self.tar_bytes += member.size
                self.tar_memory_bytes += len(member.gzipped_content)
        archive.check_tar_limits(byte_count=self.tar_bytes, memory_bytes=self.tar_memory_bytes)
        self.member_count += len(directory.members)
        _check_limit(self.member_count, archive.MAX_ARCHIVE_MEMBERS, f"{archive.MAX_ARCHIVE_MEMBERS:,} archived files")
        return directory

    def _count_file(self, path: str, entry: Entry) -> None:
        self.total_bytes += entry.size
        if entry.is_code or _is_large_text_notebook(entry):
            self.code_bytes += entry.size
        else:
            self.data_sizes[path] = entry.size
        _check_limit(self.code_bytes, MAX_CODE_BYTES, f"{MAX_CODE_BYTES // MB} MB of modules and notebooks")
        _check_limit(self.total_bytes, MAX_TOTAL_BYTES, f"{MAX_TOTAL_BYTES // MB:,} MB")


def _is_large_text_notebook(entry: Entry) -> bool:
    """A notebook saved as `.txt` has the limit for code, not that for data."""
    if not (MAX_DATA_FILE_BYTES < entry.size <= MAX_NOTEBOOK_BYTES and may_contain_code(entry.name)):
        return False
    try:
        return is_code_file(entry.name, entry.read(max_bytes=MB))
    except SubmissionRejected:
        return False


def _check_limit(value: int, maximum: int, description: str) -> None:
    if value > maximum:
        message = f"This submission has more than {description}. Submit only what is asked for."
        raise SubmissionRejected("too large", message)


def _drop_ignored(entries: Sequence[Entry]) -> list[Entry]:
    """Drop the parts of a virtual environment, and all but the latest otter export of each notebook."""
    dropped = VIRTUALENV_NAMES if any(entry.name in VIRTUALENV_MARKERS for entry in entries) else set()
    exports = [match for entry in entries if (match := OTTER_EXPORT.fullmatch(entry.name))]
    latest = {match["stem"]: match[0] for match in sorted(exports, key=lambda match: match["time"])}
    dropped = dropped | {match[0].lower() for match in exports if match[0] != latest[match["stem"]]}
    return [entry for entry in entries if entry.name.lower() not in dropped and not is_ignored(entry.name)]


def _sanitize_names(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Give siblings names that are valid and distinct on any file system."""
    used_names: set[str] = set()
    for index, entry in enumerate(entries, 1):
        name = re.sub(r"[\x00-\x1f\x7f\\:]", "_", unicodedata.normalize("NFC", entry.name))
        if len(name.encode()) > 200:
            name = f"{name[:20]}~{name[-20:]}"
        while name.casefold() in used_names:
            name = f"{index}-{name}"
        used_names.add(name.casefold())
        yield entry if name == entry.name else replace(entry, name=name)
