"""Canvas: `NAME_[LATE_]USER_ATTACHMENT_FILE`, or `[LATE_]anon_ID_ATTACHMENT_FILE` under anonymous grading."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.errors import UsageError
from autograder.intake.downloads.base import DownloadFormat, MatchedEntries, make_upload
from autograder.intake.entry import Entry
from autograder.intake.submission import Submission
from autograder.intake.work_detector import WorkDetector

LMS = "Canvas"
_NAME = r"(?:(?!_\d+_)[^\s.])*?"  # Canvas removes the underscores around a number inside a name
_USER = r"(?!20\d\d_\d\d_\d\d[T_.])(?P<id>[1-9]\d*)"  # a date, as in otter's exports, is not a pair of ids
_UPLOAD = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
PATTERN = re.compile(
    rf"(?P<owner>(?P<anonymous_late>LATE_)?(?P<anonymous_id>anon_[A-Za-z0-9]{{5}})"
    rf"|(?P<name>{_NAME}(?:_\d+(?=_(?:LATE|late)_))?)_(?P<late>LATE_|late_)?{_USER}){_UPLOAD}",
    re.DOTALL,
)
# A group's name may end in a number, so `team_1_4211_901_a.py` also matches PATTERN, as user 1's `901_a.py`.
NUMBERED_GROUP_PATTERN = re.compile(rf"(?P<name>{_NAME}_\d{{1,4}})_{_USER}{_UPLOAD}", re.DOTALL)
TEXT_ENTRY = re.compile(r"(text|link)\.html")
GROUP_WORD = re.compile(r"(team|gro?upp?[eo]?|groep|equip[eo]|pair|project|table|squad)s?$", re.IGNORECASE)


def is_anonymous(submission: Submission) -> bool:
    return submission.lms == LMS and not submission.lms_id


def list_attachment_names(submission: Submission) -> list[str]:
    """Return the download's names that carry an attachment id, which text and URL submissions lack."""
    matches = map(PATTERN.fullmatch, submission.download_names)
    return [
        match.string for match in matches if match and match["attachment"] and not TEXT_ENTRY.fullmatch(match["file"])
    ]


def read_uploads(matches: MatchedEntries, entries: Sequence[Entry]) -> Iterator[Submission]:
    parsed = list(_resolve_numbered_groups(matches))
    # A download holds one attempt. Its newest attachment id orders it against other downloads.
    attempts: dict[str, str] = defaultdict(str)
    for _, fields in parsed:
        user = fields.get("anonymous_id") or fields["id"]
        attempts[user] = max(attempts[user], fields["attachment"].zfill(20))
    for entry, fields in parsed:
        upload = make_upload(LMS, entry, fields["name"], fields["id"], fields["file"])
        yield replace(
            upload,
            student=fields.get("anonymous_id") or upload.student,
            attempt=attempts[fields.get("anonymous_id") or fields["id"]],
            is_late=bool(fields.get("late") or fields.get("anonymous_late")),
        )


def _resolve_numbered_groups(matches: MatchedEntries) -> Iterator[tuple[Entry, dict[str, str]]]:
    """Yield each entry's fields, parsed as a numbered group's where the download as a whole indicates that."""
    matches_by_owner = defaultdict(list)
    for _, match in matches:
        matches_by_owner[match["owner"]].append(match)
    classifier = _GroupClassifier([match for _, match in matches])
    group_owners = {owner for owner, owned in matches_by_owner.items() if classifier.is_numbered_group(owned)}
    for entry, match in matches:
        yield entry, (classifier.group_matches[entry.name] if match["owner"] in group_owners else match).groupdict("")


class _GroupClassifier:
    """Decides whether the first of three numbers ends a group's name, or the third starts a file's name."""

    def __init__(self, matches: Sequence[re.Match[str]]) -> None:
        candidates = (NUMBERED_GROUP_PATTERN.fullmatch(match.string) for match in matches)
        self.group_matches = {match.string: match for match in candidates if match}
        self._third_number_counts = Counter(match["attachment"] for match in self.group_matches.values())
        self._name_counts = Counter(name for name, _ in {(match["name"], match["id"]) for match in matches})
        known = [int(m["attachment"]) for m in matches if m["attachment"] and m.string not in self.group_matches]
        self._median_attachment = sorted(known)[len(known) // 2] if known else None

    def is_numbered_group(self, matches: Sequence[re.Match[str]]) -> bool:
        """`matches` are all the files with one name and first number."""
        if not all(match.string in self.group_matches for match in matches):
            return False
        if len(matches) > 1:  # a user id repeats, and an attachment id does not
            return len({match["attachment"] for match in matches}) == 1
        name, first, second = matches[0].group("name", "id", "attachment")
        third = self.group_matches[matches[0].string]["attachment"]
        if third and (self._third_number_counts[third] > 1 or 2 * len(third) < len(second)):
            return False  # as in `1_intro.py`
        if len(first) > 3:
            return False
        if GROUP_WORD.search(name):
            return True
        if third and (median := self._median_attachment):  # one assignment's attachment ids are close together
            return abs(int(third) - median) < abs(int(second) - median)
        return len(first) <= 2 and self._name_counts[name] > 1


def confirm_format(submissions: Sequence[Submission], detector: WorkDetector) -> bool:
    """Return False for a course's own naming scheme, such as `lab_SECTION_ID_NAME.py`, whose students would be merged.

    Raise `UsageError` if it could be either.
    """
    if any(submission.is_late or is_anonymous(submission) for submission in submissions):
        return True
    id_length = max(len(submission.lms_id) for submission in submissions)
    has_repeated_prefix = _has_repeated_prefix(submissions)
    if len(submissions) > 1 and not has_repeated_prefix and (id_length > 3 or _has_common_file_names(submissions)):
        return True
    has_section_ids = id_length <= 2
    merged = [submission for submission in submissions if _count_authors(submission, detector, has_section_ids) > 1]
    if has_repeated_prefix:
        return not merged
    if 2 * len(merged) <= len(submissions):
        return True
    if len(submissions) == 1 and (has_section_ids or _count_authors(merged[0], detector, has_section_ids) > 2):
        return False
    first, second = merged[0].download_names[:2]
    raise UsageError(
        f"{first} and {second} may be two students, or two files of Canvas user {merged[0].lms_id}. "
        "Move each student's files into a directory named after that student."
    )


def _has_repeated_prefix(submissions: Sequence[Submission]) -> bool:
    """Whether most share their name or user id with another, which is rare in Canvas."""
    name_counts = Counter(submission.name.casefold() for submission in submissions)
    id_counts = Counter(submission.lms_id for submission in submissions)
    repeated = [s for s in submissions if name_counts[s.name.casefold()] > 1 or id_counts[s.lms_id] > 1]
    return 2 * len(repeated) > len(submissions)


def _has_common_file_names(submissions: Sequence[Submission]) -> bool:
    """Whether most files share their name with another, as `part1.py` does and a student's name does not."""
    counts = Counter(entry.stem for submission in submissions for entry in submission.entries)
    return 2 * sum(count for count in counts.values() if count > 1) > counts.total()


def _count_authors(submission: Submission, detector: WorkDetector, has_section_ids: bool) -> int:
    """Count the files that look like different students' work."""
    entries = submission.entries
    if len(entries) == 1:
        return 1
    named = [entry for entry in entries if not detector.has_handout_name(entry)]
    work = [entry for entry in named if detector.contains_work(entry)]
    if has_section_ids and len(named) == len(entries):  # one of a section's students may have sent a PDF
        work = named
    duplicate_count = max(Counter(entry.name for entry in entries).values())  # Canvas would have renamed these
    return max(len({entry.stem for entry in work}), duplicate_count)


FORMAT = DownloadFormat(PATTERN, read_uploads, confirm_format=confirm_format)
