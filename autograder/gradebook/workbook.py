"""Reads the cells of an .xlsx, .ods or .xls workbook as text."""

import io
import zipfile
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from autograder.errors import UsageError

MAX_UNPACKED_MB = 200
MAX_CELL_COUNT = 5_000_000


def read_worksheets(path: Path, data: bytes) -> dict[str, list[list[str]]]:
    """Return the rows of each visible worksheet, from row 1. A formula gives its saved value."""
    try:
        _check_unpacked_size(path, data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            sheet.name: _read_rows(path, workbook, sheet.name)
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        message = f"{path} is not a CSV file or a readable workbook ({error}). Save it as CSV UTF-8, .xlsx or .ods."
        raise UsageError(message) from None


def _check_unpacked_size(path: Path, data: bytes) -> None:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(info.file_size for info in archive.infolist()) > MAX_UNPACKED_MB << 20:
                raise UsageError(
                    f"{path} unpacks to more than {MAX_UNPACKED_MB} MB, which is the limit for a workbook."
                )


def _read_rows(path: Path, workbook: CalamineWorkbook, name: str) -> list[list[str]]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > MAX_CELL_COUNT:
        raise UsageError(f"{path}: worksheet `{name}` spans more than {MAX_CELL_COUNT:,} cells, which is the limit.")
    first_column = sheet.start[1] if sheet.start else 0
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return [[_format_cell(cell) for cell in row[first_column:]] for row in rows]


def _format_cell(value: object) -> str:
    if isinstance(value, CellError):  # must not pass for a blank mark
        return value.value
    return f"{value:.15g}" if isinstance(value, float) else str(value)
