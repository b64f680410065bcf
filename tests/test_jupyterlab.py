"""Checking and handing in, in a real JupyterLab in Chromium."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress

import psutil
import pytest
from fast_assignment import wait_until, write_files
from gradescope_course import COURSE, RIGHT
from playwright.sync_api import sync_playwright

from autograder.assignment.directory import Assignment
from autograder.authoring.build import build_zips
from autograder.grading.answer_key import AnswerKey
from autograder.intake.discovery import read_files

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("jupyterlab")]

TIMEOUT_MS = 120_000
DOUBLE, QUADRUPLE = RIGHT.split("\n\n\n")
PLACEHOLDERS = ["# setup", "# exercise: double", "# exercise: quadruple", "# written", "# submit"]
DEMONSTRATION = "with when_ready(timeout=1):\n    print(quadruple(1) + 1)"
LESSON = "\n".join(f"```python\n{cell}\n```\n" for cell in [*PLACEHOLDERS[:3], DEMONSTRATION, *PLACEHOLDERS[3:]])
SETTINGS = 'limits = {question_seconds = 0.5, statement_seconds = 0.5}\nwritten.why = {prompt = "Why?"}'


class Lab:
    """One open notebook. Edits stay in the browser until something saves them."""

    def __init__(self, page, directory):
        self.page, self.directory = page, directory

    def run_command(self, command, **arguments):
        """Start the command without waiting for it, because it may open a dialog."""
        self.page.evaluate("([name, args]) => void jupyterapp.commands.execute(name, args)", [command, arguments])

    def set_cell(self, text, source):
        """Replace the source of the cell that contains `text`."""
        script = """([text, source]) => jupyterapp.shell.currentWidget.content.model.sharedModel.cells
            .find(cell => cell.getSource().includes(text)).setSource(source)"""
        self.page.evaluate(script, [text, source])

    def get_output(self, text):
        script = """text => jupyterapp.shell.currentWidget.content.model.sharedModel.cells
            .find(cell => cell.cell_type === "code" && cell.getSource().includes(text)).getOutputs()"""
        outputs = self.page.evaluate(script, text)
        return "".join("".join(each.get("text") or each.get("data", {}).get("text/plain", "")) for each in outputs)

    def answer_dialog(self, button, text=None):
        dialog = self.page.locator(".jp-Dialog")
        if text:
            dialog.locator("input").fill(text)
        dialog.locator("button", has_text=button).click()

    def wait_for_notebook(self, name):
        script = """name => {
            const panel = window.jupyterapp?.shell.currentWidget;
            return panel?.context?.path === name && panel.sessionContext.session?.kernel?.status === "idle";
        }"""
        self.page.wait_for_function(script, arg=name)

    def run_to_export(self, command):
        """Run cells up to the last one, and return the zip that it makes."""
        earlier = set(self.directory.glob("*.zip"))
        self.run_command("notebook:clear-all-cell-outputs")
        self.run_command(command)
        if "restart" in command:
            self.answer_dialog("Restart")
        wait_until(lambda: re.search(r"\.zip|No zip", self.get_output("export")), TIMEOUT_MS / 1000)
        assert not re.search("No zip|text cell", self.get_output("export")), "JupyterLab did not save"
        [zip_path] = set(self.directory.glob("*.zip")) - earlier
        return zip_path


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    directory = tmp_path_factory.mktemp("lab")
    write_files(
        directory, COURSE | {"reference/twice/lesson.md": LESSON, "assignments/twice/assignment.toml": SETTINGS}
    )
    return Assignment.from_directory(directory / "assignments/twice")


@pytest.fixture
def lab(assignment, tmp_path):
    chromium = shutil.which("chromium")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs `chromium` on PATH")
    shutil.unpack_archive(build_zips(assignment, tmp_path)[0], tmp_path)
    token, home = secrets.token_hex(), tmp_path / "jupyter"
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={token}"]
    options += ["--expose-app-in-browser", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(names, str(home))
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path / "twice", env=environment)
    try:
        server_file = home / f"jpserver-{server.pid}.json"
        wait_until(lambda: server_file.exists() and server_file.read_text().endswith("}"))
        with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
            page = browser.new_page()
            page.set_default_timeout(TIMEOUT_MS)
            page.goto(f"{json.loads(server_file.read_text())['url']}lab/tree/twice.ipynb?token={token}")
            lab = Lab(page, tmp_path / "twice")
            lab.wait_for_notebook("twice.ipynb")
            yield lab
    finally:
        for process in [*psutil.Process(server.pid).children(recursive=True), server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()


def test_a_session_from_a_wrong_answer_to_handing_in(lab, assignment, get_grader):
    grader = get_grader(AnswerKey(assignment))

    def grade(zip_path):
        return grader.grade(lambda: read_files(zip_path))

    # Unsaved answers, one wrong and one looping.
    lab.set_cell("def double", "def double(n):\n    return n + 2")
    lab.set_cell("def quadruple", "def quadruple(n):\n    while True: pass")
    lab.run_to_export("notebook:run-all-cells")
    message = lab.get_output('check("double")')
    assert message.startswith("✗ double  0/1") and "double(3)" in message and "AssertionError" not in message
    assert "in `quadruple`: while True: pass" in lab.get_output("with when_ready")
    assert "Not passing: double, quadruple." in lab.get_output("export")

    # Renamed, beside an untouched second notebook, with unsaved code and text, and a helper module.
    lab.run_command("docmanager:rename")
    lab.answer_dialog("Rename", "Lab 1 (Zoë).ipynb")
    lab.wait_for_notebook("Lab 1 (Zoë).ipynb")
    shutil.copy(assignment.stub_notebook_path, lab.directory / "second.ipynb")
    write_files(lab.directory, {"mine.py": "TWO = 2"})
    lab.set_cell("def double", "from mine import TWO\n" + DOUBLE.replace("2", "TWO"))
    lab.set_cell("def quadruple", QUADRUPLE)
    lab.set_cell("Your answer (why)", "**Your answer (why):**\n\nBecause it doubles.")
    zip_path = lab.run_to_export("notebook:restart-run-all")
    assert zipfile.ZipFile(zip_path).namelist() == ["Lab 1 (Zoë).ipynb", "mine.py"]
    assert (grade(zip_path).total, grade(zip_path).written[0].answer) == (15, "Because it doubles.")
    assert "Total: 3/3" in lab.get_output("check_all") and "The zip's score: 3/3" in lab.get_output("export")
    with lab.page.expect_download() as download:
        lab.page.get_by_role("link", name=zip_path.name).click()
    assert download.value.path().read_bytes() == zip_path.read_bytes()

    # Saved under another name, then made to depend on a name that only the running kernel has.
    lab.run_command("docmanager:save-as")
    lab.answer_dialog("Save", "final.ipynb")
    lab.answer_dialog("Discard")
    lab.page.locator(".jp-Notebook:visible .jp-InputPrompt").first.click()  # gives the new tab the focus
    lab.wait_for_notebook("final.ipynb")
    assert lab.run_to_export("notebook:run-all-cells").name.startswith("final_")
    lab.set_cell("def double", DOUBLE.replace("2", "TWO"))
    lab.run_to_export("notebook:run-all-cells")
    assert "Total: 3/3" in lab.get_output("check_all")
    assert "FAIL in the zip" in lab.get_output("export") and "NameError" in lab.get_output("export")
