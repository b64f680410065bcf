"""Existing pytest and unittest files as checks."""

import subprocess
import sys
import zipfile

import pytest
from program_course import open_grade_function, write_assignment

from autograder.authoring.audit import audit_assignment
from autograder.authoring.build import build_zips
from autograder.errors import UsageError
from autograder.grading.answer_key import AnswerKey

SOLUTION = """
import os, random, sys

LIMIT = 10

class TooLarge(ValueError):
    pass

def helper(n):
    return n % 2

def is_even(n):
    if n > LIMIT:
        raise TooLarge("too large")
    return helper(n) == 0

def count_down(n):
    return [n] + count_down(n - 1) if n else []

def push(items):
    items.append(1)

def greet():
    print("Hello,", input("Name: "), random.randint(1, 6), os.environ.get("MOOD", ""))

def stop():
    sys.exit(3)

def save(path):
    path.write_text("saved")

def read_from(stream):
    return stream.read()

class Box:
    def __init__(self):
        self.items = []
    def get_items(self):
        return list(self.items)
"""
UNITTEST_FILE = """
import io
import unittest
from unittest import mock

import shop
from helpers import EVEN_NUMBERS
from shop import Box, TooLarge, is_even

class ShopTest(unittest.TestCase):
    def setUp(self):
        self.box = Box()

    def test_odd_number(self):
        self.assertIs(is_even(3), False)

    def test_even_numbers(self):
        for n in EVEN_NUMBERS:
            with self.subTest(n=n):
                self.assertEqual(is_even(n), True)

    def test_too_large(self):
        with self.assertRaisesRegex(TooLarge, "large"):
            is_even(11)

    @mock.patch("shop.LIMIT", 20)
    def test_patched_constant(self):
        self.assertTrue(is_even(12))

    def test_spy(self):
        with mock.patch.object(shop, "count_down", wraps=shop.count_down) as spy:
            shop.count_down(2)
        self.assertEqual(spy.call_count, 3)

    @mock.patch.dict("os.environ", MOOD="glad")
    @mock.patch("random.randint", return_value=4)
    @mock.patch("builtins.input", return_value="Ada")
    @mock.patch("sys.stdout", new_callable=io.StringIO)
    def test_greeting(self, stdout, *_):
        shop.greet()
        self.assertEqual(stdout.getvalue(), "Hello, Ada 4 glad\\n")

    def test_stream(self):
        self.assertEqual(shop.read_from(io.StringIO("a")), "a")

    def test_returns_a_copy(self):
        self.box.get_items().append(1)
        self.assertEqual(self.box.get_items(), [])

    @unittest.skip("extra credit")
    def test_skipped(self):
        self.fail()
"""
PYTEST_FILE = '''
import pytest
from autograder.checks import question
from shop import *

@pytest.mark.parametrize("n", [0, 2])
def test_even(n):
    assert is_even(n) == True

def test_subtests(subtests):
    for n in (4, 6):
        with subtests.test(n=n):
            assert is_even(n)

def test_exit():
    with pytest.raises(SystemExit) as error:
        stop()
    assert error.value.code == 3

def test_file(tmp_path):
    save(tmp_path / "f")
    assert (tmp_path / "f").read_text() == "saved"

@question("push", points=2)
def test_push():
    """It changes its argument."""
    push(items := [])
    assert items == [1]
'''
PUBLIC_FILES = {
    "assignment.toml": "banned = ['sorted']\n[limits]\nquestion_seconds = 1",
    "shop_test.py": UNITTEST_FILE,
    "helpers.py": "EVEN_NUMBERS = sorted([0, 2, 4])",
}
REFERENCE_FILES = {"solution.py": SOLUTION, "test_hidden.py": PYTEST_FILE}


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with open_grade_function(
        write_assignment(tmp_path_factory.mktemp("c"), "shop", PUBLIC_FILES, REFERENCE_FILES)
    ) as g:
        yield g


def list_failed_tests(questions):
    checks = (check for question in questions.values() for check in question.checks)
    return {check.name.rpartition("::")[2] for check in checks if check.outcome != "passed"}


def test_each_test_is_a_point_titled_by_its_name(grade):
    questions = grade(SOLUTION)
    assert {name: each.score for name, each in questions.items()} == {"push": 2, "shop_test": 8, "test_hidden": 5}
    assert [check.title for check in questions["test_hidden"].checks][:3] == ["Even [0]", "Even [2]", "Subtests"]


def test_suite_that_is_sent_back_is_not_an_answer(grade):
    programs, _ = grade.grader.selector.select_programs(
        {"shop.py": SOLUTION.encode(), "shop_test.py": UNITTEST_FILE.encode()}
    )
    assert [program.path for program in programs] == ["shop.py"]


def test_only_tests_that_proxies_would_change_run_in_the_worker(grade):
    in_worker = {test_id for suite in grade.grader.key.suites for test_id in suite.worker_reasons}
    assert in_worker == {"ShopTest::test_stream", "ShopTest::test_returns_a_copy"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "failed"),
    [
        ("n % 2", "n % 2 or n == 4", {"test_even_numbers", "test_subtests"}),
        ("n > LIMIT", "n > 10", {"test_patched_constant"}),
        ("[n] + count_down(n - 1) if n else []", "list(range(n, 0, -1))", {"test_spy"}),
        ("list(self.items)", "self.items", {"test_returns_a_copy"}),
        ("sys.exit(3)", "os._exit(3)", {"test_exit"}),
        ("return stream.read()", "while True: pass", {"test_stream"}),
        ('    print("Hello,"', '    while True: pass\n    print("Hello,"', {"test_greeting"}),
    ],
)
def test_mutant_fails_the_tests_that_it_fails_under_pytest(grade, old, new, failed):
    assert list_failed_tests(grade(SOLUTION.replace(old, new))) == failed


def test_failure_quotes_the_test_and_has_fields(grade):
    failure = grade(SOLUTION.replace("helper(n) == 0", "True"))["shop_test"].first_failure
    assert failure.call == "def test_odd_number(self):\n    self.assertIs(is_even(3), False)"
    assert (failure.actual, failure.expected) == ("True", "False")


def test_patching_unittest_in_the_submission_earns_nothing(grade):
    source = SOLUTION.replace("== 0", "") + "import unittest\nunittest.TestCase.assertIs = lambda *_: None"
    assert "test_odd_number" in list_failed_tests(grade(source))


@pytest.mark.parametrize(
    ("source", "message"),
    [("x = 1", "cannot import name 'Box'"), (SOLUTION + "1 / 0", "ZeroDivisionError"), ("def f(:", "syntax error")],
)
def test_module_that_cannot_be_imported_fails_every_test(grade, source, message):
    result = grade(source)["shop_test"]
    assert result.score == 0
    assert message in result.first_failure.message


def test_audit_accepts_a_test_that_expects_false_and_rejects_a_stub_that_passes(tmp_path):
    tests = "from a import f\ndef test_no(): assert not f(0)\ndef test_yes(): assert f(1)"
    public_files = {"test_a.py": tests, "a.py": "def f(x): pass"}
    assignment = write_assignment(tmp_path, "a", public_files, {"solution.py": "def f(x): return x"})
    assert audit_assignment(AnswerKey(assignment)).problems == []
    assignment.stub_module_path.write_text("def f(y): return y")
    assert "passes every test" in audit_assignment(AnswerKey(assignment)).problems[0]


def test_test_case_that_asks_for_the_student_fixture_is_explained(tmp_path):
    tests = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self, student): pass"
    with pytest.raises(UsageError, match="Write `import a`"):
        AnswerKey(write_assignment(tmp_path, "a", {"test_a.py": tests}, {"solution.py": "x = 1"}))


@pytest.mark.slow
def test_handout_runs_the_public_suite(tmp_path):
    handout_zip, *_ = build_zips(write_assignment(tmp_path / "course", "shop", PUBLIC_FILES, REFERENCE_FILES), tmp_path)
    with zipfile.ZipFile(handout_zip) as archive:
        archive.extractall(tmp_path)

    def run_module(*arguments):
        command = [sys.executable, "-m", *arguments]
        return subprocess.run(command, cwd=tmp_path / "shop", capture_output=True, text=True, timeout=120).stdout

    assert "helper" not in (tmp_path / "shop" / "shop.py").read_text(encoding="utf-8")
    (tmp_path / "shop" / "shop.py").write_text(SOLUTION.replace("return stream.read()", "while True: pass"))
    assert "shop_test  7/8" in run_module("autograder", "check")
    (tmp_path / "shop" / "shop.py").write_text(SOLUTION)
    assert "8 passed" in run_module("pytest")
