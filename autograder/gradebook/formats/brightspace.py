"""Brightspace's grades export: `TITLE Points Grade <Numeric MaxPoints:100>` columns."""

import re

from autograder.gradebook.formats.base import ColumnRequest, GradebookFormat, GradeColumn
from autograder.gradebook.table import Table
from autograder.gradebook.text import parse_number

HEADING = re.compile(r"(?P<title>.*) Points Grade\b(?:.*Max ?Points: ?(?P<maximum>[\d.,]+))?.*", re.IGNORECASE)


class BrightspaceFormat(GradebookFormat):
    lms = "Brightspace"

    @classmethod
    def matches_table(cls, table: Table) -> bool:
        return bool(table.find_columns("endoflineindicator|.*pointsgradenumericmaxpoints.*"))

    def find_grade_column(self, request: ColumnRequest) -> GradeColumn:
        headings = self.table.match_headings(HEADING)
        column = self.select_titled_column({index: match["title"] for index, match in headings.items()}, request)
        if (maximum := parse_number(headings[column]["maximum"] or "")) is None:
            advice = "Export it again, or end the heading with the like of `<Numeric MaxPoints:100>`."
            raise self.make_missing_maximum_error(column, advice)
        return GradeColumn(column, maximum)
