"""Verifies the README and docs/ against the product. The authoring tutorial is tested in test_examples.py."""

import re

import pytest
from conftest import ROOT, get_answers, get_solution_sources, run_autograder
from fast_assignment import read_grades

from autograder.reports.text import format_question

PAGES = {page.name: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def find_code_blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", PAGES[page])


@pytest.mark.slow
def test_the_instructors_commands(tmp_path):
    for command in "".join(find_code_blocks("instructor.md", "sh")).splitlines():
        run = run_autograder(*command.split()[1:], cwd=tmp_path)
        assert run.returncode == 0, run.stdout + run.stderr
    assert (tmp_path / "dist" / "polyfit-handout.zip").is_file()
    assert read_grades(tmp_path / "out") == read_grades(tmp_path / "trial" / "graded")


def test_the_readme_failure_matches_actual_output(grade):
    sources = get_solution_sources("validation") | {"kfold_splits": find_code_blocks("README.md", "python")[0]}
    result = grade({"validation.py": get_answers("validation").render_module(sources)}, "validation")
    assert [f"{format_question(q)}\n" for q in result.questions if q.first_failure] == find_code_blocks(
        "README.md", "text"
    )


@pytest.mark.parametrize("page", PAGES)
def test_link_targets_exist(page):
    directory = ROOT if page == "README.md" else ROOT / "docs"
    links = re.findall(r"\]\((?!http)([^)#]+)", PAGES[page])
    assert [link for link in links if not (directory / link).exists()] == []


def test_help_loads_neither_numpy_nor_pytest():
    run = run_autograder("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert set(re.findall(r"(?m)\| +(argparse|numpy|pytest)$", run.stderr)) == {"argparse"}
