"""The markers that the handout puts around written answers, and finding a student's answers by them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile

from autograder.results import WrittenResult
from autograder.submission.cells import Cell
from autograder.submission.program import Program
from autograder.submission.saved_cells import extract_pasted_images

PLACEHOLDER = "Write your answer here."
MAX_ANSWER_CHARACTERS = 10_000
MAX_COPIES = 10  # of one question's heading or variable
MAX_LITERALS = 200  # concatenated in one assignment
# Between triple quotes, or else from a quote to the last one on its line.
_QUOTED_TEXT = r"|".join([r'"""(.*?)"""(?!")', r"'''(.*?)'''(?!')", r"[\"']([^\n]*)[\"']"])
_STRING_LITERAL = re.compile(rf"[\s\\+]*[rf]?(?:{_QUOTED_TEXT})", re.DOTALL)


def format_answer_heading(question_id: str) -> str:
    return f"**Your answer ({question_id}):**"


def format_answer_variable(question_id: str) -> str:
    return f"ANSWER_{question_id}"


def remove_answer_markers(text: str, question_id: str) -> str:
    """Remove the heading and the placeholder from `text`, and normalize its line endings."""
    text = re.sub(r"\r\n?", "\n", text).replace(format_answer_heading(question_id), "")
    return re.sub(rf"\*?{re.escape(PLACEHOLDER)}\*?", "", text).encode(errors="replace").decode().strip()


def find_written_answer(
    question: WrittenResult, programs: Sequence[Program], handouts: Sequence[Program]
) -> WrittenResult:
    """Return `question` with the longest answer in any of the student's files."""
    answers = (
        answer
        for graded in programs
        for program in (graded, *graded.ungraded)
        for answer in chain(_find_in_cells(question, program, handouts), _find_in_variables(question, program))
        if answer.answer
    )
    longest = max(answers, key=lambda answer: len(answer.answer), default=question)
    return replace(longest, answer=longest.answer[:MAX_ANSWER_CHARACTERS])


def _find_in_cells(question: WrittenResult, program: Program, handouts: Sequence[Program]) -> Iterator[WrittenResult]:
    """Yield all that was added from each copy of the prompt or the heading up to the handout's next text cell."""
    heading = format_answer_heading(question.id)
    handout_texts = [cell.source for handout in handouts for cell in handout.text_cells]
    handout_code = {cell.source for handout in handouts for cell in handout.code_cells}
    prompts = tuple(text for text in handout_texts if text.startswith("**Question "))
    prompt = next((handout_texts[index - 1] for index, text in enumerate(handout_texts) if heading in text), heading)
    cells = [
        cell
        for cell in (program.cells if program.is_notebook else ())
        if cell.source.strip() and cell.source not in handout_code and not cell.source.startswith("ANSWER_")
    ]

    def is_part_of_answer(cell: Cell) -> bool:
        text = cell.source
        return heading in text or not (text in handout_texts or "**Your answer (" in text or text.startswith(prompts))

    starts = (index for index, cell in enumerate(cells) if heading in cell.source or cell.source.startswith(prompt))
    for start in islice(starts, MAX_COPIES):
        texts = {
            cell.index + 1: _convert_to_markdown(cell, text)
            for cell in (cells[start], *takewhile(is_part_of_answer, cells[start + 1 :]))
            if (text := remove_answer_markers(cell.source.removeprefix(prompt), question.id))
        }
        yield replace(question, answer="\n\n".join(texts.values()), file=program.path, cell_numbers=tuple(texts))


def _convert_to_markdown(cell: Cell, text: str) -> str:
    if cell.cell_type != "code":
        return extract_pasted_images(text)[0]
    fence = "`" * max([3, *(len(backticks) + 1 for backticks in re.findall("`+", text))])
    return f"{fence}python\n{text}\n{fence}"


def _find_in_variables(question: WrittenResult, program: Program) -> Iterator[WrittenResult]:
    """Yield each assigned string as typed, without processing escapes, so that `\\theta` and `\\xi` survive."""
    variable = re.escape(format_answer_variable(question.id))
    assignment = re.compile(rf"^{variable} *(\+?)= *(?:[\w.]*\()?", re.MULTILINE)
    literals: list[str] = []
    for listing in program.listings:
        for match in islice(assignment.finditer(listing.text), MAX_COPIES):
            literals, end = literals if match[1] else [], match.end()
            while len(literals) < MAX_LITERALS and (literal := _STRING_LITERAL.match(listing.text, end)):
                literals.append(next(filter(None, literal.groups()), ""))
                end = literal.end()
            yield replace(question, answer=remove_answer_markers("".join(literals), question.id), file=program.path)
