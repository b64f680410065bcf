"""Decides, without running anything, whether an entry holds work on the assignment."""

import re

from autograder.assignment.directory import Assignment
from autograder.errors import SubmissionRejected
from autograder.intake.entry import Entry, is_code_file, may_contain_code
from autograder.intake.reader import OTTER_EXPORT, read_entries
from autograder.submission.answer_files import find_answer_paths

COPY_SUFFIX = r"([ _-]{0,3}(\(\d+\)|\d\d?\b|copy\d*|handout)){0,3}"
DEFINITION = re.compile(r"(?:\b|(?<=\\n))(?:def|class)[ \t]+(\w+)")
# At the start of a line of a module, or of a notebook's JSON string.
ASSIGNMENT = re.compile(r'(?:^|"|\\n)(\w[\w, ]{0,200})(?::[^=\n"]{1,80})?=(?!=)', re.MULTILINE)


class WorkDetector:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self.assignment_name = assignment, assignment.name
        self._answer_names = frozenset(assignment.outline.names)
        stems = "|".join(map(re.escape, sorted({assignment.name, *assignment.file_stems}, key=len, reverse=True)))
        self._handout_name = re.compile(rf"(copy.of.)?(?P<stem>{stems}){COPY_SUFFIX}", re.IGNORECASE)

    def get_handout_stem(self, entry: Entry) -> str:
        """Return the stem of the handout file that `entry` is named after, as `polyfit (1).ipynb` is, or ""."""
        export = OTTER_EXPORT.fullmatch(entry.name)
        match = self._handout_name.fullmatch(export["stem"] if export else entry.stem)
        return match["stem"].lower() if match else ""

    def has_handout_name(self, entry: Entry) -> bool:
        return bool(self.get_handout_stem(entry))

    def is_handout_stem(self, stem: str) -> bool:
        return bool(self._handout_name.fullmatch(stem))

    def contains_work(self, entry: Entry) -> bool:
        if entry.entry_type == "file" and not may_contain_code(entry.name):
            return False
        try:
            files = read_entries([entry])
        except SubmissionRejected:
            return entry.entry_type != "link"  # it may be someone's work, and must keep its own row
        if find_answer_paths(self._assignment, files):
            return True
        return any(self._defines_answers(content) for path, content in files.items() if is_code_file(path, content))

    def _defines_answers(self, content: bytes) -> bool:
        text = content.decode(errors="replace").replace("\0", "").lstrip("\ufeff\ufffd")
        if not self._answer_names or not self._answer_names.isdisjoint(DEFINITION.findall(text)):
            return True
        variables = {name.strip() for targets in ASSIGNMENT.findall(text) for name in targets.split(",")}
        # A helper module may share one variable name by chance.
        return len(variables & self._answer_names) >= min(2, (len(self._answer_names) + 1) // 2)


def list_directory(entry: Entry) -> list[Entry]:
    """Return a directory's children, or none. `Submission.read` reports any error later."""
    try:
        return entry.list_children() if entry.is_directory else []
    except SubmissionRejected:
        return []
