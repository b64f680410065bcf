"""Reads Python modules."""

import io
import tokenize

from autograder.errors import SubmissionRejected
from autograder.submission.cells import Cell, Document


def read_module(path: str, content: bytes) -> Document:
    return Document((Cell(0, "code", decode_module(path, content)),))


def decode_module(path: str, content: bytes) -> str:
    """Decode as Python does, by the BOM or coding line, except that an invalid byte costs only its statement."""
    if b"\0" in content:
        raise SubmissionRejected("unreadable", f"{path} is not plain text. Save it as UTF-8.")
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        return content.decode(encoding, errors="replace").encode(errors="replace").decode()
    except (SyntaxError, LookupError, UnicodeError):  # an invalid byte in the first lines, or an unusable codec
        return content.decode("utf-8-sig", errors="replace")
