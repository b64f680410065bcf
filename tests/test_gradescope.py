"""The Gradescope zip: its real scripts, in a private /autograder."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from fast_assignment import write_files
from gradescope_course import (
    DUE,
    LANDLOCK_CREATE_RULESET,
    RIGHT,
    build_course,
    deny_syscalls,
    force_confinement,
    get_visible_results,
    make_metadata,
    run_on_hidden_inputs,
)

from autograder.authoring.requirements import list_grading_requirements
from autograder.grading.answer_key import AnswerKey

# Runs a command in a private copy of the root directory, to which /autograder is added.
PRIVATE_ROOT = """
set -e
mount -t tmpfs -o mode=755 none "$1"
for entry in /*; do
    if [ "$entry" = /autograder ]; then continue
    elif [ -L "$entry" ]; then cp -P "$entry" "$1"
    elif [ -d "$entry" ]; then mkdir "$1$entry"; mount --rbind "$entry" "$1$entry"
    fi
done
mkdir "$1/autograder"
mount --bind "$2" "$1/autograder"
PATH=$PATH:/usr/sbin:/sbin exec chroot "$1" sh -c "cd /autograder && exec $3"
"""
UNSHARE = ["unshare", "--mount", *(["--map-root-user"] if sys.platform == "linux" and os.geteuid() else [])]
SELF_TEST = "env -C source ../python/bin/python -Es -m autograder.platforms.self_test /autograder twice"

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux"),
    pytest.mark.xdist_group("gradescope"),  # so that the image is set up once
]


def skip_outside_ci(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def find_python_310():
    pyenv_root = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for python in filter(None, [shutil.which("python3.10"), *pyenv_root.glob("versions/3.10*/bin/python")]):
        if subprocess.run([python, "-c", "import ensurepip"], capture_output=True).returncode == 0:
            return python
    return skip_outside_ci("needs Python 3.10 with venv, on PATH or in pyenv")


class Container:
    """The unzipped bundle, laid out as on Gradescope. `setup.sh` has not run yet."""

    def __init__(self, directory):
        if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
            skip_outside_ci("needs a mount namespace")
        self.directory, self.root, self.assignment = directory, directory / "autograder", build_course(directory)
        (directory / "mount").mkdir()
        zipfile.ZipFile(directory / "twice-gradescope.zip").extractall(self.root / "source")
        shutil.copy(self.root / "source" / "run_autograder", self.root)
        (self.root / "run_autograder").chmod(0o755)

    def link_python(self, path, python):
        write_files(self.root, {path: f'#!/bin/sh\nexec "{python}" "$@"\n'})
        (self.root / path).chmod(0o755)

    def run(self, command, prefix=(), **variables):
        environment = os.environ | {"PATH": f"{self.root / 'bin'}:{os.environ['PATH']}"} | variables
        arguments = [*prefix, *UNSHARE, "sh", "-c", PRIVATE_ROOT, "sh", self.directory / "mount", self.root, command]
        return subprocess.run(arguments, env=environment, capture_output=True, text=True, timeout=900)

    def submit(self, files, metadata=None, **options):
        for name in ("submission", "results"):
            shutil.rmtree(self.root / name, ignore_errors=True)
            (self.root / name).mkdir()
        write_files(self.root / "submission", {"twice.py": files} if isinstance(files, str) else files)
        write_files(self.root, {"submission_metadata.json": json.dumps(metadata or make_metadata())})
        run = self.run("./run_autograder", **options)
        assert run.returncode == 0, run.stderr
        results = json.loads((self.root / "results" / "results.json").read_text())
        assert results["score"] == pytest.approx(sum(test.get("score", 0) for test in results.get("tests", ())))
        return results


@pytest.fixture(scope="session")
def container(tmp_path_factory):
    """An image whose private Python is the one that runs these tests."""
    container = Container(tmp_path_factory.mktemp("gradescope"))
    container.link_python("python/bin/python", sys.executable)
    return container


@pytest.fixture(scope="session")
def stock_container(tmp_path_factory):
    """An image that the real `setup.sh` has built, starting from Python 3.10."""
    container = Container(tmp_path_factory.mktemp("stock"))
    container.link_python("bin/python3", find_python_310())
    setup = container.run("bash source/setup.sh")
    assert setup.returncode == 0, setup.stderr
    assert setup.stdout.endswith("The solution gets full marks in a sandboxed worker.\n")
    yield container
    shutil.rmtree(container.root / "python")


@pytest.fixture(scope="session")
def full_marks(container):
    return container.submit(RIGHT)


@pytest.fixture
def edit_file(container):
    """Change a file of the image until the test ends."""
    originals = {}

    def edit_file(name, change):
        path = container.root / name
        path.write_text(change(originals.setdefault(path, path.read_text())))

    yield edit_file
    for path, text in originals.items():
        path.write_text(text)


def test_a_right_answer_gets_full_marks(full_marks):
    assert full_marks["score"] == 15
    assert [(test["max_score"], test["visibility"]) for test in full_marks["tests"]] == [
        (1, "visible"),
        (4, "after_published"),
        (2, "visible"),
        (8, "after_published"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("confinement", ["landlock", "other user"])
def test_the_stock_image_grades_syntax_that_its_own_python_lacks(stock_container, confinement):
    source = "lazy import math\n" + RIGHT.replace("2 * n", 'int(f"{math.prod([int("2"), n])}")')
    assert stock_container.submit(source, prefix=force_confinement(confinement))["score"] == 15


@pytest.mark.slow
def test_setup_installs_exactly_the_pinned_versions(stock_container):
    listing = stock_container.run("python/bin/python -m pip list --format freeze --exclude pip").stdout
    assert set(listing.lower().replace("_", "-").split()) == set(list_grading_requirements(stock_container.assignment))


@pytest.mark.slow
def test_setup_stops_at_its_first_error(stock_container):
    requirements = stock_container.root / "source/requirements.txt"
    requirements.write_text("not a requirement")
    setup = stock_container.run("bash source/setup.sh")
    assert setup.returncode and "Invalid requirement" in setup.stderr and "full marks" not in setup.stdout


@pytest.mark.parametrize("statement", ["print(n); raise ValueError(n)", "while True: pass", "import os; os._exit(1)"])
def test_nothing_visible_depends_on_hidden_inputs(container, full_marks, statement):
    results = container.submit(run_on_hidden_inputs(statement))
    assert get_visible_results(results) == get_visible_results(full_marks)
    assert results["score"] == 11


@pytest.mark.parametrize(
    ("files", "change"),
    [
        # Only a hidden check shows that `double` is wrong, and only then is the solution substituted for it.
        ({"twice.py": RIGHT.replace("2 * n", "6")}, 2),
        # One file wins on the public checks, and the other on all of them.
        (
            {
                "twice.py": "double = lambda n: 6\nquadruple = lambda n: 20",
                "b.py": RIGHT.replace("2 * n", "2 * n * (n > 3)"),
            },
            -1,
        ),
    ],
)
def test_hidden_entries_make_up_the_difference_to_the_total_of_grade(container, get_grader, files, change):
    results = container.submit(files)
    graded = get_grader(AnswerKey(container.assignment)).grade(
        lambda: {name: text.encode() for name, text in files.items()}
    )
    assert results["score"] == graded.total
    [entry] = [test for test in results["tests"] if test.get("max_score") == 0]
    assert (entry["score"], entry["visibility"]) == (change, "after_published")


@pytest.mark.parametrize("confinement", ["landlock", "other user"])
def test_students_reach_their_libraries_and_no_protected_path(container, confinement):
    source = """
import os, fractions, numpy.polynomial, matplotlib.pyplot
def double(n):
    opened = []
    for path, mode in [
        ("source/reference/twice/solution.py", "r"), ("source/reference/twice/test_twice_hidden.py", "r"),
        ("submission_metadata.json", "r"), ("submission/twice.py", "r"), ("results/results.json", "r"),
        ("results/results.json", "w"), ("results/new", "w"), ("run_autograder", "a"),
    ]:
        try:
            opened.append(open("/autograder/" + path, mode))
        except PermissionError:
            pass
    raise ValueError(f"opened {opened} with {numpy.polynomial.Polynomial([0, 2]).degree()} as {os.getuid()}")
"""
    results = container.submit(source, prefix=force_confinement(confinement))
    assert f"opened [] with 1 as {0 if confinement == 'landlock' else 65534}" in results["tests"][0]["output"]


def test_there_are_results_in_time_when_every_function_hangs(container, edit_file):
    edit_file("source/assignments/twice/assignment.toml", lambda text: text.replace("seconds = 0.3", "seconds = 100"))
    results = container.submit(RIGHT.replace("    return", "    while True: pass\n    return"), TIMEOUT_SECONDS="5")
    assert (results["score"], results["extra_data"]["status"]) == (0, "graded")
    assert "run out of time" in results["tests"][0]["output"]


def test_there_are_results_in_time_when_the_grader_itself_hangs(container, edit_file):
    edit_file("source/reference/twice/solution.py", lambda text: text + "\nimport time\ntime.sleep(30)")
    assert container.submit(RIGHT, TIMEOUT_SECONDS="1.5")["output"].startswith("Not graded. The grader failed")


@pytest.mark.parametrize("statement", ["import os; os._exit(1)", "raise OSError"])
def test_a_failure_of_the_hidden_checks_shows_only_after_publication(container, full_marks, edit_file, statement):
    check = f"""
from autograder.checks import question
@question("double", points=1)
def test_it(student):
    "It breaks."
    {statement}
"""
    edit_file("source/reference/twice/test_twice_hidden.py", lambda text: text + check)
    results = container.submit(RIGHT)
    assert get_visible_results(results) == get_visible_results(full_marks)
    assert "not final" in results["tests"][-1]["output"]


@pytest.mark.parametrize("broken", ["source/reference/twice/solution.py", "source/autograder/__init__.py"])
def test_a_broken_grader_says_so_and_uses_no_look(container, edit_file, broken):
    edit_file(broken, lambda text: text + "\nimport missing_library")
    results = container.submit(RIGHT)
    assert results["output"].startswith("Not graded") and "no fault of yours" in results["output"]
    assert results["extra_data"]["is_look"] is False


def test_the_self_test_fails_if_the_solution_fails_on_the_image(container, edit_file):
    # Another length, or Python would reuse its bytecode when the file is restored within the same second.
    edit_file("source/reference/twice/solution.py", lambda text: text.replace("2 * n", "30 * n"))
    self_test = container.run(SELF_TEST)
    assert self_test.returncode and "fails on the solution itself" in self_test.stderr


def test_the_self_test_fails_on_an_image_that_cannot_confine(container):
    self_test = container.run(SELF_TEST, deny_syscalls(LANDLOCK_CREATE_RULESET, "setuid", "setresuid", "setreuid"))
    assert self_test.returncode and "cannot be graded to full marks on this image" in self_test.stderr
    assert container.run(SELF_TEST).returncode == 0


def test_a_week_of_submissions(container, full_marks):
    history = []

    def submit(hours, files):
        history.append((hours, container.submit(files, make_metadata(hours, history))))
        return history[-1][1]

    wrong_file = submit(-10, {"essay.pdf": "%PDF"})
    assert (
        "Hand in twice.py" in get_visible_results(wrong_file)["tests"][0]["output"]
        and "placeholder" in wrong_file["output"]
    )
    history.append((-9, full_marks | {"extra_data": full_marks["extra_data"] | {"free": [DUE.timestamp() - 36_000]}}))
    second = submit(-8, run_on_hidden_inputs("return 0"))
    assert second["score"] == 11 and "look 2" in second["output"]
    for hours in (-7, -6):
        refused = submit(hours, RIGHT)
        assert (refused["score"], refused["tests"]) == (11, second["tests"])
        assert "no looks left" in refused["output"] and "2026-03-03 15:00" in refused["output"]
    late = submit(15.1, RIGHT)
    assert late["score"] == 13.5 and "1 day late" in get_visible_results(late)["tests"][0]["output"]
    assert "1.5" not in json.dumps(get_visible_results(late)["tests"])


def test_metadata_in_an_unknown_form_does_not_stop_grading(container):
    assert container.submit(RIGHT, {"created_at": "Tuesday"})["score"] == 15
