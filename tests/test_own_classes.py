"""An assignment's own classes and variables: they work in checks, and across substitutes."""

import re

import pytest
from conftest import get_failed_questions
from fast_assignment import get_failure_message, write_files

from autograder.assignment.directory import Assignment
from autograder.grading.answer_key import AnswerKey

# Each ⟨right|wrong⟩ makes one function wrong.
ANSWERS = """
import enum
from dataclasses import dataclass
from typing import NamedTuple

class ParseError(ValueError):
    pass

class Entry(NamedTuple):
    key: int

class Side(enum.Enum):
    LEFT, RIGHT = 1, 2

@dataclass(frozen=True)
class Node:
    key: int
    left: object = None
    right: object = None

def parse(line):
    if not line.isdigit():
        raise ⟨ParseError|KeyError⟩(line)
    return Entry(int(line))

def key_of(entry):
    return entry.key if isinstance(entry, Entry) else None

def load(lines):
    keys = []
    for line in lines:
        try:
            keys.append(key_of(parse(line)))
        except ParseError:
            continue
    return keys

def side(node, key):
    return Side.LEFT if key ⟨<|>⟩ node.key else Side.RIGHT

def insert(node, key):
    if node is None:
        return Node(⟨key|0⟩)
    if side(node, key) is Side.LEFT:
        return Node(node.key, insert(node.left, key), node.right)
    return Node(node.key, node.left, insert(node.right, key))

def inorder(node):
    return [*inorder(node.left), node.key, *inorder(node.right)]⟨|[::-1]⟩ if node else []

def tree_sort(keys):
    tree = None
    for key in keys:
        tree = insert(tree, key)
    return inorder(tree)

smallest = tree_sort(load(["5", "?", "4", "6"]))[0]
"""
CHECKS = {
    "parse": "assert isinstance(s.parse('3'), s.Entry)\n    pytest.raises(s.ParseError, s.parse, '?')",
    "key_of": "assert s.key_of(s.Entry(3)) == 3",
    "load": "assert s.load(['1', '?', '2']) == [1, 2]",
    "side": "assert s.side(s.Node(2), 1) is s.Side.LEFT",
    "insert": "assert s.insert(s.Node(2), 1) == s.Node(2, s.Node(1))",
    "inorder": "assert s.inorder(s.Node(2, s.Node(1))) == [1, 2]",
    "tree_sort": "assert s.tree_sort([2, 3, 1]) == [1, 2, 3]",
    "smallest": "assert s.smallest == 4",
}


def build_source(wrong=None):
    return "\n\n".join(
        re.sub(r"⟨(.*?)\|(.*?)⟩", r"\2" if part.startswith(f"def {wrong}(") else r"\1", part)
        for part in ANSWERS.split("\n\n")
    )


@pytest.fixture(scope="module")
def grade(tmp_path_factory, get_grader):
    checks = [
        f"@question({name!r}, points=1)\ndef test_{name}(student):\n    'A title.'\n    s = student\n    {body}"
        for name, body in CHECKS.items()
    ]
    files = {
        "assignments/trees/assignment.toml": 'given = ["ParseError", "Entry", "Side", "Node"]',
        "assignments/trees/test_trees.py": "\n".join(["import pytest", "from autograder.checks import *", *checks]),
        "reference/trees/solution.py": build_source(),
    }
    grader = get_grader(
        AnswerKey(
            Assignment.from_directory(write_files(tmp_path_factory.mktemp("course"), files) / "assignments" / "trees")
        )
    )
    return lambda text: grader.grade(lambda: {"trees.py": text.encode()})


@pytest.mark.parametrize("wrong", [None, "parse", "side", "insert", "inorder"])
def test_a_wrong_function_costs_its_own_points_only(grade, wrong):
    assert get_failed_questions(grade(build_source(wrong))) == {wrong} - {None}


def test_a_variable_that_is_wrong_in_itself_is_still_wrong(grade):
    result = grade(build_source("parse").replace("))[0]", "))[1]"))
    assert get_failed_questions(result) == {"parse", "smallest"}
    assert get_failure_message(result, "smallest") == "returned 5\nexpected 4"
