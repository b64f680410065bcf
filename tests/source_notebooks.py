"""Builders of small otter master notebooks, nbgrader source notebooks, and students' versions of them."""

import json

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

KERNELSPEC = {"name": "python3", "language": "python", "display_name": "Python 3"}


def write_notebook(path, cells, **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(new_notebook(cells=cells, metadata={"kernelspec": KERNELSPEC} | metadata)))
    return path


def create_otter_test(source, output=None):
    outputs = [new_output("execute_result", {"text/plain": output}, execution_count=1)] if output else []
    return new_code_cell(source, outputs=outputs)


def create_otter_question(config, solution, *tests):
    """`solution` and each of `tests` is a cell, or the source of a code cell."""
    solution, *tests = (new_code_cell(cell) if isinstance(cell, str) else cell for cell in (solution, *tests))
    return [
        new_raw_cell(f"# BEGIN QUESTION\n{config}"),
        new_markdown_cell(f"This is the question with {config}."),
        *(new_raw_cell("# BEGIN SOLUTION"), solution, new_raw_cell("# END SOLUTION")),
        *([new_raw_cell("# BEGIN TESTS"), *tests, new_raw_cell("# END TESTS")] if tests else []),
        new_raw_cell("# END QUESTION"),
    ]


def create_nbgrader_cell(grade_id, source, *flags, points=None, create_cell=new_code_cell):
    metadata = {flag: flag in flags for flag in ("grade", "solution", "locked", "task")}
    metadata |= {"grade_id": grade_id, "schema_version": 3} | ({} if points is None else {"points": points})
    return create_cell(source, metadata={"nbgrader": metadata})


def create_nbgrader_question(grade_id, solution, test, points=1):
    return [
        new_markdown_cell(f"This is the question {grade_id}."),
        create_nbgrader_cell(f"{grade_id}_answer", f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION", "solution"),
        create_nbgrader_cell(grade_id, test, "grade", "locked", points=points),
    ]


def fill_handout(notebook, answers=None):
    """Return the handout's cells with the solution in each answer cell, except where `answers` has a replacement.

    A key of `answers` is a piece of text of the solution's cell.
    """
    cells = json.loads(notebook.handout_json)["cells"]
    for cell, source in zip(cells, [cell for cell in notebook.cells if cell.handout is not None], strict=True):
        if source.role == "answer" and source.solution is not None:
            matches = [answer for text, answer in (answers or {}).items() if text in source.solution]
            cell["source"] = matches[0] if matches else source.solution
    return cells


def find_cell(cells, text):
    return next(index for index, cell in enumerate(cells) if text in cell["source"])


def serialize_cells(cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}).encode()


def get_scores(result):
    return {question.id: question.score for question in result.questions}
