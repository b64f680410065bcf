"""The code that staff pages show for a group of failures or a similar pair, limited in size."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from autograder.analysis.failures import Member
from autograder.analysis.pairs import SimilarPair
from autograder.analysis.similarity import MatchedCode
from autograder.results import Listing, Result
from autograder.submission.excerpts import extract_failing_code

MAX_LINE_CHARACTERS = 300
MAX_TYPICAL_EXCERPTS, MAX_TYPICAL_LINES = 3, 30


class MarkedExcerpt(NamedTuple):
    label: str
    first_line: int
    text: str
    marked_lines: Container[int]
    omitted_line_count: int


def extract_typical_code(result: Result, member: Member) -> list[MarkedExcerpt]:
    """Return the member's answer, with the line that failed marked."""
    location = member.question.first_failure.location if member.question.first_failure else None
    return [
        _limit_excerpt(
            excerpt.label,
            excerpt.first_line,
            excerpt.text.split("\n"),
            {location.line_number} if location and location.label == excerpt.label else set(),
            MAX_TYPICAL_LINES,
        )
        for excerpt in extract_failing_code(result, member.question)[-MAX_TYPICAL_EXCERPTS:]
    ]


def extract_matched_code(
    pair: SimilarPair, first_code: Sequence[Listing], second_code: Sequence[Listing], max_line_count: int
) -> list[tuple[MarkedExcerpt, MarkedExcerpt]]:
    """Return the two sides of each match, until they have `max_line_count` lines."""
    rows = []
    for first, second in pair.matches:
        if max_line_count <= 0:
            break
        row = _extract_side(first, first_code, max_line_count), _extract_side(second, second_code, max_line_count)
        max_line_count -= max(side.text.count("\n") + 1 for side in row)
        rows.append(row)
    return rows


def _extract_side(match: MatchedCode, code: Sequence[Listing], max_line_count: int) -> MarkedExcerpt:
    listing = code[match.listing_index]
    lines = listing.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")[match.first_line - 1 : match.last_line]
    return _limit_excerpt(listing.label, match.first_line, lines, set(match.matched_lines), max_line_count)


def _limit_excerpt(
    label: str, first_line: int, lines: list[str], marked_lines: Container[int], max_line_count: int
) -> MarkedExcerpt:
    shown = [
        line if len(line) <= MAX_LINE_CHARACTERS else f"{line[:MAX_LINE_CHARACTERS]} ..."
        for line in lines[:max_line_count]
    ]
    return MarkedExcerpt(label, first_line, "\n".join(shown), marked_lines, len(lines) - len(shown))
