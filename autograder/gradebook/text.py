"""Normalizing, parsing and escaping the text of spreadsheet cells."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence

from autograder.reports.text import escape_unprintable

NUMBER = re.compile(r"[+-]?(\d{1,15}([.,]\d*)?|[.,]\d+)([eE][+-]?\d\d?)?")
GROUPED_NUMBER = re.compile(r"(\d{1,3})([,. \xa0\u202f])(\d{3})(?!\2)[.,](\d+)")
AMBIGUOUS_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
NUMBER_CHARACTERS = str.maketrans("−－＋．，", "--+.,")  # `float` accepts full-width digits, but not these


def split_words(text: str) -> list[str]:
    """Return the words of `text`, without case, accents and punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    if not letters.isascii():
        letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", letters)


def normalize_key(text: str) -> str:
    return "".join(split_words(text))


def parse_number(text: str) -> float | None:
    """Parse a number with either decimal mark. Return None if it is invalid, or ambiguous like `1,000`."""
    text = text.strip().translate(NUMBER_CHARACTERS)
    if grouped := GROUPED_NUMBER.fullmatch(text):
        text = "{0}{2}.{3}".format(*grouped.groups())
    if AMBIGUOUS_NUMBER.fullmatch(text) or not NUMBER.fullmatch(text):
        return None
    return float(text.replace(",", "."))


def escape_cell(text: str) -> str:
    """Prevent a spreadsheet from evaluating the cell as a formula, whichever separator it splits at."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", escape_unprintable(text).replace("\n", " "))


def format_csv(rows: Iterable[Sequence[str]], separator: str = ",") -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue()
