"""Blackboard's Grade Center download: `TITLE [Total Pts: 100 Score] |ID` columns."""

import re
from dataclasses import replace

from autograder.errors import UsageError
from autograder.gradebook.formats.base import ColumnRequest, GradebookFormat, GradeColumn
from autograder.gradebook.roster import Roster, RosterColumns
from autograder.gradebook.table import Table
from autograder.gradebook.text import parse_number

# A calculated column has `up to` before its maximum, and cannot be imported.
HEADING = re.compile(
    r"(?P<title>.*?)\s*\[[^\[\]:]+:\s*(?P<calculated>[^\d\]]*?)(?P<maximum>\d[\d.,]*)\s*(?P<display>[^\]]*)\]\s*\|\s*\d+"
)
OTHER_DISPLAYS = ("percentage", "letter", "text", "complete/incomplete")
UNGRADED = re.compile(r"(needs (grading|marking)|in progress)\b.*", re.IGNORECASE)


class BlackboardFormat(GradebookFormat):
    lms = "Blackboard"

    @classmethod
    def matches_table(cls, table: Table) -> bool:
        return bool(table.match_headings(HEADING))

    def read_roster(self) -> Roster:
        columns = RosterColumns.from_headings(self.table)
        if not self.table.find_columns("username") and min(self.table.match_headings(HEADING)) > 2:
            columns = replace(columns, names=[0, 1], ids=[2])  # the headings are in another language
        return Roster(self.table, columns)

    def find_grade_column(self, request: ColumnRequest) -> GradeColumn:
        headings = {
            index: match for index, match in self.table.match_headings(HEADING).items() if not match["calculated"]
        }
        column = self.select_titled_column({index: match["title"] for index, match in headings.items()}, request)
        heading = headings[column]
        if heading["display"].lower() in OTHER_DISPLAYS:
            raise UsageError(
                f"{self.table.path} shows `{heading['title']}` as {heading['display']}. "
                "In Blackboard, set the column's primary display to Score, and download it again."
            )
        maximum = parse_number(re.sub(r",(?=\d{3}\b)", "", heading["maximum"]))
        if maximum is None:
            raise self.make_missing_maximum_error(column, "Download it from Blackboard again.")
        return GradeColumn(column, maximum)

    def is_blank(self, cell: str) -> bool:
        return super().is_blank(cell) or bool(UNGRADED.fullmatch(cell))
