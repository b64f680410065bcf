"""A roster that no LMS exported: any table of names, ids or email addresses."""

from dataclasses import replace

from autograder.errors import UsageError
from autograder.gradebook.formats.base import ColumnRequest, GradebookFormat, GradeColumn
from autograder.gradebook.roster import ID_HEADING, Roster, RosterColumns
from autograder.gradebook.table import SEPARATORS, Table
from autograder.gradebook.text import normalize_key


class PlainFormat(GradebookFormat):
    separators = SEPARATORS

    @classmethod
    def matches_table(cls, table: Table) -> bool:
        return True

    def read_roster(self) -> Roster:
        ids = self.table.find_columns(f"{ID_HEADING}|students?")  # a `student` column may hold names or ids
        return Roster(self.table, replace(RosterColumns.from_headings(self.table), ids=ids))

    def find_grade_column(self, request: ColumnRequest) -> GradeColumn:
        """Choose the assignment's own column, else an empty one for grades, else a new one."""
        table = self.table
        keys = set(map(normalize_key, request.names))
        columns = [index for index, heading in enumerate(table.header) if normalize_key(heading) in keys]
        if len(columns) > 1:
            raise UsageError(f"{table.path} has more than one column for `{request.names[0]}`.")
        generic = [] if request.heading else table.find_columns("grade|score|points|mark|total")
        columns += [index for index in generic if not any(row[index].strip() for row in table.rows.values())]
        return GradeColumn(columns[0] if columns else len(table.header))
