"""What the handout asks in each question."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile

from autograder.assignment.directory import Assignment
from autograder.assignment.notebook import NotebookAssignment, SourceCell
from autograder.results import Listing, QuestionResult, Result, WrittenResult
from autograder.store.rubrics import Question
from autograder.submission.excerpts import extract_answer_code


def read_prompts(assignment: Assignment, questions: Sequence[Question]) -> dict[str, str]:
    """Return Markdown by question id."""
    prompts = {question.id: question.prompt for question in questions if isinstance(question, WrittenResult)}
    if isinstance(assignment, NotebookAssignment):
        return prompts | {
            question.id: _find_text_above_answer(notebook.cells[: question.cell_index + 1])
            for notebook in assignment.source.notebooks
            for question in notebook.questions
        }
    path = assignment.stub_module_path
    stubs = Listing(path.name, path.read_text("utf-8") if path.is_file() else "", is_handout=True)
    return prompts | {q.id: _format_stub(stubs, q) for q in questions if isinstance(q, QuestionResult)}


def _format_stub(stubs: Listing, question: QuestionResult) -> str:
    excerpts = extract_answer_code(Result("graded", (), code=(stubs,)), question)
    return "\n".join(f"~~~~\n{excerpt.text}\n~~~~" for excerpt in excerpts)


def _find_text_above_answer(cells: Sequence[SourceCell]) -> str:
    """Return the run of text cells nearest above the last answer cell."""

    def is_text(cell: SourceCell) -> bool:
        return cell.cell_type == "markdown" and cell.role != "answer"

    end = max((index for index, cell in enumerate(cells) if cell.role == "answer"), default=len(cells))
    above = dropwhile(lambda cell: not is_text(cell), (cell for cell in reversed(cells[:end]) if cell.handout))
    return "\n\n".join(reversed([cell.handout or "" for cell in takewhile(is_text, above)]))
