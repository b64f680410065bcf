"""`autograder serve` in real Chromium."""

import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urljoin, urlsplit

import psutil
import pytest
from conftest import run_autograder
from fast_assignment import linux_only, read_grades
from marking_class import copy_graded_course
from playwright.sync_api import expect

from autograder.web.context import build_url

pytestmark = [linux_only, pytest.mark.slow]
expect.set_options(timeout=30_000)


@contextmanager
def run_server(directory, port=0):
    command = [sys.executable, "-m", "autograder", "serve", directory, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http\S+", process.stdout.readline())[0]
            assert {entry.laddr.ip for entry in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
            yield url
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
        finally:
            process.kill()


def press_keys(tab, *keys):
    """Type without pauses, as a fast marker does, and then wait for the page to settle."""
    for key in keys:
        (tab.keyboard.press if key[0].isupper() and " " not in key else tab.keyboard.type)(key)
    tab.wait_for_selector("body:not([aria-busy=true])")


@pytest.fixture
def course(tmp_path):
    return copy_graded_course(tmp_path)


@pytest.fixture
def open_tab(browser):
    errors = []

    def open_tab(url, marker, **options):
        tab = browser.new_page(**options)
        tab.on("pageerror", lambda error: errors.append(error))
        tab.goto(url)
        tab.wait_for_selector("#marker:focus")
        press_keys(tab, marker.lower(), "Enter")
        return tab

    yield open_tab
    for context in browser.contexts:
        context.close()
    assert errors == []


def test_a_question_is_marked_by_keyboard_alone(course, open_tab):
    with run_server(course / "out") as url:
        tab = open_tab(url, "Mia")
        assert "token" not in tab.url
        press_keys(tab, "1")
        expect(tab.locator("#members")).to_contain_text("2 blank answers")
        press_keys(tab, "aNames the factor", "Tab", "3", "Enter", "aIs clear", "Tab", "1", "Enter")
        press_keys(tab, "0n", "1cSay which factor.", "Escape")
        expect(tab.locator("#score")).to_contain_text("3 / 4")
        first_url = tab.url
        press_keys(tab, "ncwhich")
        press_keys(tab, "Tab", "Enter")
        expect(tab.locator("#comment")).to_have_value("Say which factor.")
        press_keys(tab, "k")
        expect(tab.get_by_role("checkbox", name="Names the factor")).to_be_checked()
        assert tab.url.partition("&student")[0] == first_url.partition("&student")[0]
        press_keys(tab, "2")
        expect(tab.locator("#score")).to_contain_text("4 / 4")
        press_keys(tab, "u")
        expect(tab.locator("#score")).to_contain_text("3 / 4")
        press_keys(tab, "n", "p3", "Enter", "1n1n1n")
        expect(tab.locator("main")).to_contain_text("Every answer to why is marked")

        deadline = time.monotonic() + 60
        while not all(row["why"] for row in read_grades(course / "out").values()):  # while the server still runs
            assert time.monotonic() < deadline
            time.sleep(0.1)
        tab.goto(urljoin(url, build_url("/mark", "ann", question="double", by="student")))
        press_keys(tab, "p1", "Escape", "h")
        expect(tab.locator("#members")).to_have_text(re.compile(r"^\s*Student \w{6}\s*$"))
    grades = read_grades(course / "out")
    assert sorted(row["why"] for row in grades.values()) == ["0", "0", "3", "3", "3", "3", "3", "3"]
    assert (course / "out/gradebook.csv").read_text("utf-8").split() == ["student,grade", "ann,4", "bob,7"]


def test_a_conflict_and_a_failed_save_are_shown_and_lose_nothing(course, open_tab):
    path = build_url("/mark", "eve", question="why")
    with run_server(course / "out") as url:
        mia, noa = (open_tab(url, marker) for marker in ("Mia", "Noa"))
        for tab in (mia, noa):
            tab.goto(urljoin(url, path))
        expect(noa.locator("#members")).to_contain_text("Also open for mia")
        press_keys(mia, "f")
        press_keys(noa, "0n")
        expect(noa.locator("#error")).to_contain_text("Not saved. mia has changed this meanwhile, to: 4 points.")
        assert noa.url.endswith(path)
        press_keys(noa, "m")
        expect(noa.locator("#score")).to_contain_text("0 / 4")
    press_keys(noa, "cTyped while the server was down.", "Escape", "n")
    expect(noa.locator("#error")).to_contain_text("Not saved. The server does not respond.")
    with run_server(course / "out", urlsplit(url).port) as url:
        noa.get_by_role("button", name="Try again").click()
        expect(noa.locator("#error")).to_contain_text("The token is missing or out of date")
        noa.request.get(url)  # as opening the new address in another tab does
        noa.get_by_role("button", name="Try again").click()
        expect(noa.locator("#error")).to_be_hidden()
    assert "Typed while the server was down." in (course / "out/feedback/eve.html").read_text("utf-8")


def test_students_markup_is_inert_and_pages_fit_a_dark_phone(course, open_tab):
    with run_server(course / "out") as url:
        tab = open_tab(url, "Mia", viewport={"width": 360, "height": 740}, color_scheme="dark")
        requests, messages = [], []
        tab.on("request", lambda request: requests.append(urlsplit(request.url).path))
        tab.on("console", lambda message: messages.append(message.text))  # reports any breach of the page's policy
        for path in (build_url("/submission", "gus"), build_url("/mark", "gus", question="why")):
            tab.goto(urljoin(url, path))
            expect(tab.locator("main")).to_contain_text("<script>window.ran=1</script>")
            assert tab.evaluate("[...document.images].map((image) => image.naturalWidth)") == [1, 9]
            assert tab.locator(".markdown :is(a, script, style, [id], [style], [onclick], [data-key])").count() == 0
            assert tab.evaluate("window.ran") is None
        assert set(requests) == {"/submission", "/mark", "/page.css", "/app.css", "/app.js"}
        press_keys(tab, "ae", "Tab", "1", "Enter", "1")
        for path in (tab.url, "/", "/students", "/history", build_url("/mark", "cy", question="double")):
            tab.goto(urljoin(url, path))
            assert tab.evaluate("document.documentElement.scrollWidth") == 360
        expect(tab.locator("body")).to_have_css("background-color", "rgb(20, 24, 29)")
        assert messages == []


def test_a_sheet_is_downloaded_and_uploaded(course, open_tab):
    with run_server(course / "out") as url:
        tab = open_tab(url, "Mia")
        with tab.expect_download() as download:
            tab.get_by_role("link", name="Download a sheet").click()
        sheet = download.value.path().read_text("utf-8").replace("factor of 2.,,4,,", "factor of 2.,,4,2.5,Offline.")
        (course / "marks.csv").write_text(sheet, "utf-8")
        tab.get_by_label("Upload a sheet").set_input_files(course / "marks.csv")
        expect(tab.locator("#status")).to_have_text("Saved 2 marks from the sheet.")
    assert read_grades(course / "out")["ann"]["total"] == "6.5"


def test_a_port_in_use_is_reported(course):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = run_autograder("serve", course / "out", "--port", listener.getsockname()[1])
    assert process.returncode == 2
    assert "Choose another with --port" in process.stderr
