"""Which top-level statements of the solution reach the stubs, and in which order."""

import ast
import json

import pytest
from fast_assignment import write_files

from autograder.assignment.directory import Assignment
from autograder.authoring.starter_code import StarterCode

HEADER = "import random\n\nRAW = [3, -1, 1, 2]\n_SECRET = 1\n\n# The largest.\nhigh = max(RAW)\n"


def make_starter_code(course_directory, solution, **options):
    files = {"assignments/a/assignment.toml": 'given = ["RAW", "EXTRA"]', "reference/a/solution.py": solution}
    assignment = Assignment.from_directory(write_files(course_directory, files) / "assignments" / "a")
    return StarterCode(assignment, dict.fromkeys(assignment.outline.names, 1), **options)


def list_statements(starter_code):
    """Return the statements of the stub module, after asserting that the notebook has the same ones."""
    statements = [ast.unparse(node) for node in ast.parse(starter_code.render_module()).body[1:]]
    cells = [cell for cell in json.loads(starter_code.render_notebook())["cells"] if cell["cell_type"] == "code"]
    code = "\n".join(source for cell in cells if "grader" not in (source := "".join(cell["source"])))
    assert [ast.unparse(node) for node in ast.parse(code).body] == statements
    return statements


@pytest.mark.parametrize(
    "statement",
    [
        "RAW.remove(-1)",
        "RAW.remove(high)",
        "RAW[1] = 5",
        "del RAW[1]",
        "RAW += [0]",
        "RAW = RAW[2:]",
        "EXTRA = len(RAW)",
        "EXTRA = high + 1",
        "RAW, EXTRA = (RAW[:2], RAW[2:])",
        "random.seed(0)",
        "random.shuffle(RAW)",
        "if -1 in RAW:\n    RAW.remove(-1)",
        "for _ in range(2):\n    RAW.pop()",
        "for row in RAW:\n    row.clear()",
        "for i in range(4):\n    value = abs(RAW[i])\n    RAW[i] = value",
        "with open('extra.txt') as file:\n    EXTRA = file.read()",
        "try:\n    import tqdm\nexcept ImportError:\n    tqdm = None",
        "type Numbers = list[int]",
    ],
)
def test_a_provided_statement_stays_between_its_questions(tmp_path, statement):
    starter_code = make_starter_code(tmp_path, f"{HEADER}{statement}\nlow = min(RAW)\n")
    assert list_statements(starter_code)[2:] == ["high = ...", statement, "low = ..."]


@pytest.mark.parametrize(
    "statement",
    [
        "assert high == 3",
        "print(min(RAW))",
        "max(RAW)",
        "RAW.copy().index(3)",
        "random.seed(high)",
        "high += 0",
        "high = high + 0",
        "for number in RAW:\n    high = max(high, number)",
        "first, last = (RAW[0], RAW[-1])",
        "RAW.remove(_SECRET)",
        "if __name__ == '__main__':\n    RAW.clear()",
    ],
)
def test_answers_and_private_code_are_withheld(tmp_path, statement):
    starter_code = make_starter_code(tmp_path, f"{HEADER}{statement}\nlow = min(RAW)\n")
    assert list_statements(starter_code) == ["import random", "RAW = [3, -1, 1, 2]", "high = ...", "low = ..."]


def test_an_answer_on_the_line_of_a_provided_statement_is_withheld(tmp_path):
    starter_code = make_starter_code(tmp_path, f"{HEADER}RAW.pop(); low = min(RAW); RAW.sort()  # ascending\n")
    assert list_statements(starter_code)[3:] == ["RAW.pop()", "low = ...", "RAW.sort()"]
    assert "RAW.sort()  # ascending" in starter_code.render_module()


def test_an_independent_given_definition_precedes_the_questions(tmp_path):
    starter_code = make_starter_code(tmp_path, f"{HEADER}EXTRA = 7\n")
    assert list_statements(starter_code)[2:] == ["EXTRA = 7", "high = ..."]


def test_solved_starter_code_includes_every_statement_of_an_answer(tmp_path):
    solution = f"{HEADER}groups = {{}}\nfor n in RAW:\n    groups.setdefault(n > _SECRET, []).append(n)\n"
    namespace = {}
    exec("\n".join(list_statements(make_starter_code(tmp_path, solution, solved=True))), namespace)
    assert namespace["groups"] == {True: [3, 2], False: [-1, 1]}
