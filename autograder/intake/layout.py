"""Decides whether a path holds a class or one student's work, and splits a class into submissions."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from autograder.errors import SubmissionRejected, UsageError
from autograder.intake.downloads import count_students, is_download, nbgrader, read_download
from autograder.intake.entry import Entry, is_excluded, is_ignored
from autograder.intake.reader import OTTER_EXPORT
from autograder.intake.submission import Submission
from autograder.intake.work_detector import WorkDetector, list_directory

type LocatedSubmission = tuple[Path, Submission]  # the location distinguishes namesakes

CERTAIN_CLASS_SIZE = 10  # more copies of the assignment than one student would keep


class LayoutResolver:
    def __init__(self, detector: WorkDetector) -> None:
        self.detector = detector
        self._contents: dict[int, tuple[Entry, list[Entry]]] = {}  # by `id`: listing a tar archive decompresses it

    def resolve_peers(self, peers: dict[Path, Entry]) -> list[LocatedSubmission]:
        """Find the submissions in paths of equal depth, such as the matches of one glob."""
        # One student's path among them decides, so that no student can turn `subs/*` into classes.
        if len(peers) == 1 or all(self._is_class(entry, minimum_size=2) for entry in peers.values()):
            return [(path, submission) for path, entry in peers.items() for submission in self._resolve_entry(entry)]
        if len(peers) < CERTAIN_CLASS_SIZE:
            self._check_selected_paths(peers)
        self._contents.clear()
        directories = {
            parent: [peers[path] for path in paths] for parent, paths in group_by(peers, lambda p: p.parent).items()
        }
        handout_count = sum(any(map(self.detector.has_handout_name, entries)) for entries in directories.values())
        if len(directories) > 1 and 2 * handout_count > len(directories):  # `*/polyfit.py`
            return [(path.parent, self._make_student(path, entries)) for path, entries in directories.items()]
        return [
            (path, self._reject_nested_class(submission, len(peers)))
            for path, entries in directories.items()
            for submission in self._split_class(entries, path.name)
        ]

    def _check_selected_paths(self, peers: dict[Path, Entry]) -> None:
        """Paths that are not all the matches of `DIRECTORY/*` were selected by hand, so any of them may be a class."""
        for path, entry in peers.items():
            if self._is_class(entry, minimum_size=2) and not _includes_all_siblings(peers, path, entry):
                raise UsageError(
                    f"{path} seems to hold a class, but is given with a path that seems to hold one student. Give each "
                    "path in its own command: `grade` adds to the class in the output directory. "
                    f"If {path.name} is one student, give the directory that contains it."
                )

    def _make_student(self, directory: Path, entries: Sequence[Entry]) -> Submission:
        if len(stems := self._find_named_work(entries)) > 1:
            raise UsageError(
                f"{directory} may be one student or a class: it holds a file named after the assignment, and also "
                f"work named {stems[0]} and {stems[1]}. Give the students' own directories, or one class at a time."
            )
        return Submission(directory.name, entries=tuple(entries))

    def _reject_nested_class(self, submission: Submission, peer_count: int) -> Submission:
        """Grading a class as one student would merge them, and splitting it would let a student pose as others."""
        entry = submission.entries[0]
        minimum_size = min(peer_count, CERTAIN_CLASS_SIZE)
        if minimum_size < CERTAIN_CLASS_SIZE and any(map(self.detector.has_handout_name, self._list_contents(entry))):
            minimum_size = CERTAIN_CLASS_SIZE
        is_class = self._is_class(entry, minimum_size)
        self._contents.clear()
        if is_class:
            return replace(submission, problem="This holds a whole class. Grade it apart from single students.")
        return submission

    def _resolve_entry(self, entry: Entry) -> list[Submission]:
        if entry.is_directory and not entry.list_children():
            return []
        contents = self._list_contents(entry)
        name, level = entry.stem, contents
        while level:  # descend through the directories that zipping and unzipping wrap around a download
            submissions, remaining = read_download(level, self.detector)
            if submissions:
                return submissions + _group_by_stem(remaining)
            if name == nbgrader.DIRECTORY_NAME:
                return self._split_class(level, name)
            name, level = level[0].stem, self._list_contents(level[0]) if len(level) == 1 else []
        if not contents or self._is_one_student(entry, contents):
            return [Submission(entry.stem, entries=(entry,))]
        return self._split_class(contents, entry.stem)

    def _split_class(self, entries: Sequence[Entry], directory_name: str) -> list[Submission]:
        return list(nbgrader.select_assignment(_group_by_stem(entries), directory_name, self.detector))

    def _is_one_student(self, entry: Entry, contents: Sequence[Entry]) -> bool:
        """Whether the work has the handout's name or is in an archive, with no other work next to it."""
        if OTTER_EXPORT.fullmatch(entry.name):
            return True
        handout_files = [(stem, child.suffix) for child in contents if (stem := self.detector.get_handout_stem(child))]
        if handout_files:
            return len(set(handout_files)) == len(handout_files) and not self._find_named_work(contents, limit=1)
        directories = {child.stem for child in contents if child.is_directory or child.is_archive}
        stems = directories | {child.stem for child in contents if child.is_code}
        if not entry.is_archive or len(directories) > 1 or len(stems) > 3:
            return False
        return len(self._find_named_work(contents)) <= 1

    def _is_class(self, entry: Entry, minimum_size: int) -> bool:
        contents = self._list_contents(entry)
        level = contents
        while level:  # a download may be wrapped in directories, as in `_resolve_entry`
            if is_download(level):
                return True
            level = self._list_contents(level[0]) if len(level) == 1 else []
        return len(contents) >= minimum_size and len(self._find_named_work(contents, minimum_size)) >= minimum_size

    def _find_named_work(self, entries: Sequence[Entry], limit: int = 2) -> list[str]:
        """Return up to `limit` distinct stems of work that is not named after the assignment."""
        stems: list[str] = []
        for entry in entries:
            if len(stems) == limit:
                break
            if (
                entry.stem not in stems
                and not self.detector.has_handout_name(entry)
                and self.detector.contains_work(entry)
            ):
                stems.append(entry.stem)
        return stems

    def _list_contents(self, entry: Entry) -> list[Entry]:
        if id(entry) not in self._contents:
            self._contents[id(entry)] = entry, _list_contents(entry)
        return self._contents[id(entry)][1]


def group_by[Item, Key: Hashable](items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _includes_all_siblings(peers: dict[Path, Entry], path: Path, entry: Entry) -> bool:
    siblings = (sibling for sibling in path.parent.iterdir() if not is_ignored(sibling.name))
    return all(sibling in peers or is_excluded(sibling, entry.excluded_paths) for sibling in siblings)


def _list_contents(entry: Entry) -> list[Entry]:
    """List a directory, or an archive on disk without its single top-level directory."""
    if not entry.is_archive or entry.members:
        return list_directory(entry)
    try:
        children = entry.open_archive(ExitStack()).list_children()
    except SubmissionRejected:
        return []
    is_wrapped = len(children) == 1 and children[0].is_directory and children[0].name != nbgrader.DIRECTORY_NAME
    return list_directory(children[0]) if is_wrapped and not count_students(children) else children


def _group_by_stem(entries: Iterable[Entry]) -> list[Submission]:
    """`alice.py`, `alice.ipynb` and `alice/` are one student."""
    included = (e for e in entries if not is_ignored(e.name) and e.name.lower() not in ("readme.md", "readme.txt"))
    return [Submission(stem, entries=tuple(group)) for stem, group in group_by(included, lambda e: e.stem).items()]
