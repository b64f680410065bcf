"""Scripts and students' own tests, on the example assignment `marks`."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from conftest import ROOT
from gradescope_course import LANDLOCK_CREATE_RULESET, deny_syscalls
from program_course import open_grade_function, write_assignment

from autograder.assignment.directory import Assignment
from autograder.authoring.audit import audit_assignment
from autograder.authoring.build import build_zips

EXAMPLE = ROOT / "examples"
REFERENCE = EXAMPLE / "reference" / "marks"
REPORT = (REFERENCE / "report.py").read_text(encoding="utf-8")
PRINT_REPORT = "\nif not m: sys.exit(1)\nprint(len(m), 'marks  ')\nprint(f'mean {statistics.mean(m):.1f}')\nprint()"


@pytest.fixture(scope="module")
def grade():
    with open_grade_function(Assignment.from_directory(EXAMPLE / "assignments" / "marks")) as grade:
        yield grade


@pytest.mark.slow
@pytest.mark.parametrize(
    "reading",
    [
        "m = [*map(int, sys.stdin.read().split())]",
        "m = [int(line) for line in open(0) if line.strip()]",
        "m = []\nwhile print('Next mark: ', end='') or (line := sys.stdin.readline().strip()): m.append(int(line))",
        "m = []\nwhile print('Next mark?') or (line := input()): m.append(int(line))",
        # State that survived from one run to the next would change the count.
        "m = vars(sys).setdefault('m', [])\nif __name__ == '__main__': m += map(int, iter(input, ''))",
    ],
)
def test_prompts_trailing_space_and_way_of_reading_do_not_matter(grade, reading):
    assert grade({"Report (1).py": f"import statistics, sys\n{reading}{PRINT_REPORT}"})["report"].score == 4


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (REPORT.replace("mean {", "Mean {"), "printed, as line 2 of its output, 'Mean 57.5'\nexpected 'mean 57.5'"),
        ("x = 1\nint('a')", "raised ValueError: invalid literal for int() with base 10: 'a'\nat line 2 of report.py"),
        ("print(1", "raised SyntaxError"),
        ("while True: input()", "asked for more input than was typed"),
        ("while True: print('x' * 999)", "printed more than 1,000,000 characters"),
        ("sum([1])", "uses sum"),
    ],
)
def test_failure_shows_what_was_typed_and_what_differs(grade, source, message):
    failure = grade({"report.py": source})["report"].first_failure
    assert failure.call == "python report.py\ntyped: '70'\ntyped: '45'\ntyped: ''"
    assert failure.message.startswith(message)


def test_known_mistake_of_a_script_gets_its_hint(grade):
    assert grade({"report.py": REPORT.replace(":.1f", "")})["report"].mistake == "does_not_round"


def test_drawn_input_is_shrunk(grade):
    result = grade({"report.py": REPORT.replace("int(line)", "min(int(line), 70)")})["report"]
    assert result.score == 2
    assert result.first_failure.call.count("typed") <= 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "score"),
    [
        ("assert letter(70) == 'A'", 1),
        ("assert letter(70) == 'A'\n    with pytest.raises(ValueError): letter(101)", 2),
        ("assert letter(90) == 'A'", 0),
        ("assert False", 0),
        ("with pytest.raises(ValueError, match='between'): letter(101)", 0),  # an alternative has another message
        ("assert 'excludes' not in repr(letter) and 'accepts' not in repr(letter)", 0),
    ],
)
def test_students_tests_earn_a_point_for_each_mistake(grade, body, score):
    source = f"import pytest\nfrom marks import letter\ndef test_it():\n    {body}\n"
    assert grade({"tests/test_mine.py": source})["test_mine"].score == score


def test_students_tests_cannot_read_the_solution(grade):
    source = """
        import inspect, pathlib, pytest, marks

        def test_it():
            with pytest.raises(TypeError):
                inspect.getsource(marks.letter)
            with pytest.raises(AttributeError):
                marks.letter.__code__
            with pytest.raises(ImportError):
                import solution
            assert {path.name for path in pathlib.Path.home().rglob("*.py")} == {"test_mine.py"}
            assert marks.letter(70) == "A"
        """
    assert grade({"test_mine.py": source})["test_mine"].score == 1


@pytest.mark.slow
def test_students_tests_can_use_a_class(tmp_path):
    solution = "class Tally:\n    n = 0\n    def add(self):\n        self.n += 1\n        print(self.n)\n"
    checks = (
        "from autograder.checks import question\n@question('Tally', points=1)\n"
        "def test_it(student):\n    'It starts at 0.'\n    assert student.Tally().n == 0"
    )
    mistakes = (
        "import solution\nfrom autograder.checks import mistake\n@mistake('Tally')\n"
        "class Silent(solution.Tally):\n    def add(self):\n        self.n += 1"
    )
    tests = "from a import Tally\ndef test_it(capsys):\n    t = Tally()\n    t.add()\n"
    tests += "    assert (t.n, capsys.readouterr().out) == (1, '1\\n')"
    public_files = {"assignment.toml": "[student_tests]\nfile = 'a_test.py'", "test_a.py": checks}
    reference_files = {"solution.py": solution, "mistakes.py": mistakes, "a_test.py": tests}
    with open_grade_function(write_assignment(tmp_path, "a", public_files, reference_files)) as grade:
        assert grade({"a_test.py": tests})["a_test"].score == 1


@pytest.mark.slow
def test_assignment_that_is_one_script_with_arguments_and_files(tmp_path):
    solution = "import sys\nname = input('Name: ')\nopen(sys.argv[2], 'w').write(open(sys.argv[1]).read() + name)"
    checks = '''
        from autograder.checks import assert_avoids, question

        @question("sign", points=1)
        def test_it(student):
            """It appends the name."""
            run = student.sign.run("Ada", args=["in.txt", "out.txt"], files={"in.txt": "From "})
            run.assert_file("out.txt", "From Ada")
            run.assert_output("Name: ", exact=True)
            assert_avoids(student, "sign", "loop")
        '''
    public_files = {"assignment.toml": "scripts = ['sign']", "test_sign.py": checks}
    with open_grade_function(write_assignment(tmp_path, "sign", public_files, {"solution.py": solution})) as grade:
        assert audit_assignment(grade.grader.key).problems == []
        assert grade({"my program.py": solution})["sign"].score == 1
        assert "line 4 of sign.py" in grade(solution + "\nfor _ in '': pass")["sign"].first_failure.message
        assert "expected 'Name: '" in grade(solution.replace("Name", "Who"))["sign"].first_failure.message


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="the second confinement mode needs root")
def test_scripts_and_students_tests_work_where_a_worker_cannot_write(tmp_path):
    course = shutil.copytree(EXAMPLE, tmp_path / "course")
    solution = "with open('n.txt', 'a') as file: file.write(input())\nprint(open('n.txt').read())"
    checks = """
        from autograder.checks import script_agrees_with_reference
        test_it = script_agrees_with_reference("a", stdin="b" * 70_000, files={"n.txt": "a"}, points=1)
        """
    write_assignment(
        course, "a", {"assignment.toml": "scripts = ['a']"}, {"solution.py": solution, "test_a.py": checks}
    )
    for name in ("a", "marks"):
        command = [*deny_syscalls(LANDLOCK_CREATE_RULESET), sys.executable, "-m", "autograder", "audit", name]
        run = subprocess.run(command, cwd=course, capture_output=True, text=True, timeout=120)
        assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.slow
def test_handout_checks_scripts_rules_and_own_tests(tmp_path):
    course = shutil.copytree(EXAMPLE, tmp_path / "course")
    handout_zip, *_ = build_zips(Assignment.from_directory(course / "assignments" / "marks"), tmp_path)
    with zipfile.ZipFile(handout_zip) as archive:
        archive.extractall(tmp_path)
    handout = tmp_path / "marks"

    def run_checks():
        command = [sys.executable, "-m", "autograder", "check"]
        return subprocess.run(command, cwd=handout, capture_output=True, text=True, timeout=120).stdout

    assert "mark_total" not in (handout / "report.py").read_text(encoding="utf-8")
    assert run_checks().count("Not started.") == 4
    for source, target in (("solution.py", "marks.py"), ("report.py", "report.py"), ("test_mine.py", "test_mine.py")):
        shutil.copy(REFERENCE / source, handout / target)
    assert run_checks().count("✓") == 4
