"""Canvas's gradebook export: `TITLE (ID)` columns, and a Points Possible row."""

import re
from collections.abc import Sequence

from autograder.gradebook.formats.base import ColumnRequest, GradebookFormat, GradeColumn
from autograder.gradebook.roster import Match, Roster, RosterColumns
from autograder.gradebook.table import Table
from autograder.gradebook.text import normalize_key, parse_number
from autograder.intake.downloads.canvas import LMS, is_anonymous
from autograder.intake.submission import Submission

HEADING = re.compile(r"(?P<title>.*)\(\d+\)", re.DOTALL)


class CanvasFormat(GradebookFormat):
    lms = LMS
    separators = ",;"

    @classmethod
    def matches_table(cls, table: Table) -> bool:
        if not table.find_columns("id"):
            return False
        has_assignments = table.find_columns("section") and table.match_headings(HEADING)
        return bool(table.find_columns("sisloginid|sisuserid") or has_assignments or _find_points_line(table))

    def read_roster(self) -> Roster:
        columns = RosterColumns.from_headings(self.table, lms_id=self.table.find_columns("id")[0])
        return Roster(self.table, columns, skipped_line=_find_points_line(self.table))

    def find_grade_column(self, request: ColumnRequest) -> GradeColumn:
        titles = {index: match["title"] for index, match in self.table.match_headings(HEADING).items()}
        keys = set(map(normalize_key, request.names))
        # A column that was added by hand has no id. Canvas matches it by title.
        titles = {i: text for i, text in enumerate(self.table.header) if normalize_key(text) in keys} | titles
        column = self.select_titled_column(titles, request)
        line = _find_points_line(self.table)
        if line is None or (maximum := self.table.get_number(line, column)) is None:
            raise self.make_missing_maximum_error(column, "Export it again, and keep its Points Possible row.")
        return GradeColumn(column, maximum)

    def match_submissions(self, submissions: Sequence[Submission]) -> list[Match]:
        roster = self.roster
        return [roster.match_lms_id(s) if s.lms == LMS else roster.match_person(s) for s in submissions]

    def find_import_blocker(self, submissions: Sequence[Submission]) -> str:
        if 2 * sum(map(is_anonymous, submissions)) > len(submissions):
            return (
                "No grade was filled in: the download is from an anonymous assignment, whose students cannot be "
                "matched to the gradebook. Post the assignment's grades in Canvas, which ends the anonymity, then "
                "download and export again, and grade with --prune."
            )
        return ""

    def get_warning(self, submission: Submission, match: Match, line: int, new_grade: float | None) -> str:
        is_matched_by_id = submission.lms == LMS and match.method == "id"
        if is_matched_by_id and line not in self.roster.people.find_by_name(submission.name):
            return "If this is a group, add a Group column so that every member gets the grade"
        return ""


def _find_points_line(table: Table) -> int | None:
    """Sorting may have moved the row. In another language, it is the only one with numbers and no id."""
    for line, row in table.rows.items():
        if any("ossible" in cell.lower() and normalize_key(cell) == "pointspossible" for cell in row):
            return line
    id_columns, grade_columns = table.find_columns(r"id|sis\w+"), table.match_headings(HEADING)
    lines = [
        line
        for line, row in table.rows.items()
        if row[0][:4].isspace()
        and not any(row[column].strip() for column in id_columns)
        and any(parse_number(row[column]) is not None for column in grade_columns)
    ]
    return lines[0] if len(lines) == 1 else None
