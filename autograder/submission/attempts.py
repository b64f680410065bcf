"""Finds answers that a student wrote but that do not define the question's name."""

import difflib
import re

from autograder.submission.cells import Cell
from autograder.submission.program import Program

# Ratios of `difflib`. Variables such as `predictions` often resemble a question's name by chance.
MIN_DEFINITION_SIMILARITY, MIN_VARIABLE_SIMILARITY = 0.75, 0.85


def describe_misplaced_answer(program: Program, name: str) -> str:
    """Return advice if the answer for `name`, which `program` lacks, is misspelt or in a text cell, else ""."""
    if cell := find_text_cell_definition(program, name):
        return (
            f"Your `{name}` is in {program.get_label(cell)}, which is a text cell and is not run. "
            "Change that cell's type to Code."
        )
    misspelling = find_misspelling(program, name)
    return f"Is `{misspelling}` meant to have the name `{name}`?" if misspelling else ""


def find_misspelling(program: Program, name: str) -> str:
    """Return the name that the student probably defined in place of `name`, or ""."""
    statements = [
        statement
        for _, statement, _ in program.steps
        if not (statement.is_stub or statement.is_import or statement.text in program.handout_sources)
    ]
    for is_definition, cutoff in ((True, MIN_DEFINITION_SIMILARITY), (False, MIN_VARIABLE_SIMILARITY)):
        bound_names = {bound for s in statements if s.is_definition == is_definition for bound in s.binds}
        bound_names = {bound for bound in bound_names if not bound.startswith("test_")}
        candidates = {_normalize_name(bound): bound for bound in sorted(bound_names - program.question_names - {name})}
        for match in difflib.get_close_matches(_normalize_name(name), candidates, n=1, cutoff=cutoff):
            return candidates[match]
    return ""


def _normalize_name(name: str) -> str:
    return name.lower().replace("_", "")


def find_text_cell_definition(program: Program, name: str) -> Cell | None:
    """Return the last Markdown or raw cell that holds a definition of `name`."""
    definition = re.compile(
        rf"^(?:[ \t]*(?:def|class) +{re.escape(name)} *[(:]|{re.escape(name)} *=[^=])", re.MULTILINE
    )
    cells = [cell for cell in program.cells if cell.cell_type != "code" and name in cell.source]
    return next(
        (
            cell
            for cell in reversed(cells)
            if definition.search(cell.source) and cell.source not in program.handout_sources
        ),
        None,
    )
