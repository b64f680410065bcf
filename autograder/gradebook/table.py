"""Reads a table from a CSV file or a workbook, as spreadsheets and people save them."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

lazy import charset_normalizer

from autograder.errors import UsageError
from autograder.gradebook.text import normalize_key, parse_number
from autograder.reports.text import escape_unprintable
lazy from autograder.gradebook.workbook import read_worksheets

MAX_FILE_MB = 20
MAX_TITLE_LINES = 30
SEPARATORS = ",;\t|"
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls

type HeaderTest = Callable[[list[str]], bool]  # receives a row's cells as `normalize_key` returns them


class MissingHeaderError(UsageError):
    pass


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    header_line: int
    rows: dict[int, list[str]]  # by line number; verbatim, and at least as wide as the header
    separator: str = ""  # empty for a workbook
    has_bom: bool = False
    notes: tuple[str, ...] = ()  # assumptions made in reading it

    def find_columns(self, pattern: str) -> list[int]:
        """Return the indexes of the columns whose normalized heading matches `pattern`."""
        return [index for index, heading in enumerate(self.header) if re.fullmatch(pattern, normalize_key(heading))]

    def match_headings(self, pattern: re.Pattern[str]) -> dict[int, re.Match[str]]:
        """Return the match of each verbatim heading that matches `pattern`, by column index."""
        return {i: match for i, heading in enumerate(self.header) if (match := pattern.fullmatch(heading.strip()))}

    def make_error(self, line: int, message: str) -> UsageError:
        return UsageError(escape_unprintable(f"{self.path}, line {line}: {message}".replace("\n", " ")))

    def get_number(self, line: int, column: int) -> float | None:
        """Return None for a blank cell. Raise `UsageError` for an invalid number."""
        text = self.rows[line][column].strip()
        if text and (number := parse_number(text)) is None:
            raise self.make_error(line, f"`{text}` is not a clear number. Write it like 2, 2.5 or 1000.")
        return number if text else None

    def append_column(self, heading: str) -> Table:
        return replace(self, header=[*self.header, heading], rows={line: [*r, ""] for line, r in self.rows.items()})


def read_table(path: Path, is_header: HeaderTest, header_description: str) -> Table:
    """Read the rows below the first line that passes `is_header`."""
    try:
        with path.open("rb") as file:
            data = file.read((MAX_FILE_MB << 20) + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}.") from None
    if len(data) > MAX_FILE_MB << 20:
        raise UsageError(f"{path} is larger than {MAX_FILE_MB} MB, which is the limit for a sheet.")
    read = _read_workbook if data.startswith(WORKBOOK_SIGNATURES) else _read_csv
    if table := read(path, data, is_header):
        return table
    raise MissingHeaderError(f"{path} has no header row with {header_description}.")


def _read_workbook(path: Path, data: bytes, is_header: HeaderTest) -> Table | None:
    tables = {}
    for name, rows in read_worksheets(path, data).items():
        candidates = ((line, "", row) for line, row in enumerate(rows[:MAX_TITLE_LINES], 1))
        if header := _find_header(candidates, is_header):
            body = {line: row for line, row in enumerate(rows, 1) if line >= header[0] and any(map(str.strip, row))}
            tables[name] = _make_table(path, body, header[0])
    if len(tables) > 1:
        names = ", ".join(f"`{name}`" for name in tables)
        raise UsageError(f"{path} has several worksheets that could be meant: {names}. Hide or remove the others.")
    return next(iter(tables.values()), None)


def _read_csv(path: Path, data: bytes, is_header: HeaderTest) -> Table | None:
    decodings = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    decoded = max(decodings, key=lambda decoding: decoding.encoding == "utf_8", default=None)
    if decoded is None or "\0" in str(decoded):
        raise UsageError(f"{path} is not a CSV file: it has NUL bytes or an unknown encoding. Save it as CSV UTF-8.")
    lines = io.StringIO(str(decoded), newline="").readlines()
    candidates = (
        (number, separator, line.split(separator))
        for number, line in enumerate(lines[:MAX_TITLE_LINES], 1)
        for separator in SEPARATORS
    )
    if not (header := _find_header(candidates, is_header)):
        return None
    header_line, separator = header
    rows = _parse_rows(path, lines, header_line, separator)
    notes = _describe_assumed_encoding(path, rows) if codecs.lookup(decoded.encoding).name == "cp1252" else ()
    return replace(_make_table(path, rows, header_line), separator=separator, has_bom=decoded.bom, notes=notes)


def _find_header(candidates: Iterable[tuple[int, str, Sequence[str]]], is_header: HeaderTest) -> tuple[int, str] | None:
    """Return the line and separator of the first header, unless that is one word, which may be a title."""
    headers = [
        (sum(map(bool, keys)), line, separator)
        for line, separator, cells in candidates
        if is_header(keys := [normalize_key(cell) for cell in cells])
    ]
    best = max(headers, key=lambda header: (header[0] > 1, -header[1], header[0]), default=None)
    return best and best[1:]


def _make_table(path: Path, rows: dict[int, list[str]], header_line: int) -> Table:
    header = rows[header_line]
    body = {line: row + [""] * (len(header) - len(row)) for line, row in rows.items() if row != header}
    return Table(path, header, header_line, body)


def _parse_rows(path: Path, lines: list[str], header_line: int, separator: str) -> dict[int, list[str]]:
    has_spaces = f"{separator} " in lines[header_line - 1]
    reader = csv.reader(lines[header_line - 1 :], delimiter=separator, skipinitialspace=has_spaces, strict=True)
    rows, line = {}, header_line
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                rows[line] = row
            line = header_line + reader.line_num
    except csv.Error as error:
        raise UsageError(f"{path}, line {line}: check the quotation marks ({error}).") from None
    return rows


def _describe_assumed_encoding(path: Path, rows: dict[int, list[str]]) -> tuple[str, ...]:
    for line, row in rows.items():
        for cell in row:
            if example := re.search(r".{0,30}[^\0-\x7f].{0,30}", cell):
                return (
                    f"{path} is not UTF-8, so it was read as Windows-1252 (Western European). Line {line} then has "
                    f"`{escape_unprintable(example[0])}`. If that is wrong, save it as CSV UTF-8.",
                )
    return ()
