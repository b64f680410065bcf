"""Builders of downloads, results and sheets for the intake and gradebook tests. All students are synthetic."""

import csv
import io
import tarfile
import zipfile
from xml.sax.saxutils import escape

import pytest

from autograder.assignment.lookup import find_assignment
from autograder.intake.discovery import Submission, find_submissions
from autograder.results import CheckResult, QuestionResult, Result, WrittenResult

POLYFIT = find_assignment("polyfit")
WORK = b"def rmse(y, y_pred):\n    return 0\n"


def make_zip(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def make_tar(files, compression="gz"):
    """A key may be a `TarInfo`, for a link or a device."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            info = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            info.size = len(content)
            if info.name.endswith("/"):
                info.type = tarfile.DIRTYPE
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def make_xlsx(worksheets):
    """`worksheets` maps a name to rows. A string that starts with # is a formula error."""
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def format_cell(reference, value):
        if not isinstance(value, str):
            return f'<c r="{reference}"><v>{value}</v></c>'
        if value.startswith("#"):
            return f'<c r="{reference}" t="e"><v>{value}</v></c>'
        return f'<c r="{reference}" t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else ""

    files, sheets, links = {}, "", ""
    for number, (name, rows) in enumerate(worksheets.items(), 1):
        sheets += f'<sheet name="{name}" sheetId="{number}" r:id="s{number}"/>'
        links += f'<Relationship Id="s{number}" Type="{relations}/worksheet" Target="worksheets/s{number}.xml"/>'
        data = "".join(
            f'<row r="{line}">{"".join(format_cell(f"{chr(65 + i)}{line}", v) for i, v in enumerate(row))}</row>'
            for line, row in enumerate(rows, 1)
        )
        files[f"xl/worksheets/s{number}.xml"] = f'<worksheet xmlns="{main}"><sheetData>{data}</sheetData></worksheet>'
    files["xl/workbook.xml"] = f'<workbook xmlns="{main}" xmlns:r="{relations}"><sheets>{sheets}</sheets></workbook>'
    files["xl/_rels/workbook.xml.rels"] = f"<Relationships>{links}</Relationships>"
    root_link = f'<Relationship Id="w" Type="{relations}/officeDocument" Target="xl/workbook.xml"/>'
    return make_zip(files | {"_rels/.rels": f"<Relationships>{root_link}</Relationships>"})


def make_ods(worksheets):
    def format_cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{escape(value)}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    def format_table(name, rows):
        body = "".join(f"<table:table-row>{''.join(map(format_cell, row or ['']))}</table:table-row>" for row in rows)
        return f'<table:table table:name="{name}">{body}</table:table>'

    tables = "".join(format_table(name, rows) for name, rows in worksheets.items())
    return make_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content><office:body>{tables}</office:body></office:document-content>",
        }
    )


def write_tree(root, files):
    """A name that ends in / is an empty directory."""
    for name, content in files.items():
        path = root / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(content)
    return root


def list_students(*paths, assignment=POLYFIT):
    return [submission.student for submission in find_submissions(paths, assignment)]


def make_result(score, written_points=0):
    """Return a result out of 10. A score of None is a submission that could not be graded."""
    checks = [(10, "error")] if score is None else [(score, "passed"), (10 - score, "failed")]
    question = QuestionResult("fit_poly", tuple(CheckResult("c", "", points, False, o) for points, o in checks))
    return Result("empty" if score is None else "graded", (question,), (WrittenResult("why", "", written_points),))


def make_lms_submission(lms, name, number):
    return Submission(f"{name}_{number}", name, lms=lms, lms_id=str(number))


def parse_csv(text, separator=","):
    return list(csv.reader(io.StringIO(text), delimiter=separator))


@pytest.fixture(name="write_sheet")
def create_sheet_writer(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        return tmp_path / "sheet.csv"

    return write
