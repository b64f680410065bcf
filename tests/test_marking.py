"""The marking app's requests, on a class that was really graded."""

import asyncio
import csv
import html
import io
import json
import re
import sqlite3
from contextlib import closing

import httpx2
import pytest
from conftest import run_autograder
from fast_assignment import linux_only, read_grades, write_files
from hypothesis import given, settings
from hypothesis import strategies as st
from marking_class import PIXEL, RIGHT, copy_graded_course, grade_class, make_notebook

from autograder.batch.output import export_class
from autograder.store.record import ClassRecord
from autograder.web.app import create_app
from autograder.web.context import build_url
from autograder.web.exporter import BackgroundExporter
from autograder.web.queue import AnswerQueue

pytestmark = linux_only
ORIGIN = "http://127.0.0.1:8642"
STUDENTS = ("ann", "bob", "cy", "dee", "eve", "fay", "gus", "Łukasz")


class Marker:
    """One marker's browser. Like the page, it saves with the values that it last loaded."""

    def __init__(self, app, name):
        self.app, self.cookies = app, {"autograder-token-8642": "secret", "autograder-marker": name}

    def send_request(self, method, url, **options):
        async def send():
            transport = httpx2.ASGITransport(self.app)
            async with httpx2.AsyncClient(transport=transport, base_url=ORIGIN, cookies=self.cookies) as client:
                return await client.request(method, url, follow_redirects=True, **options)

        return asyncio.run(send())

    def get_text(self, url):
        page = self.send_request("GET", url).text.partition("<main")[2].partition("</main>")[0]
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", f"<{page}")).split())

    def post(self, path, expected_status=200, **body):
        options = {"content": body["content"]} if "content" in body else {"json": body}
        response = self.send_request("POST", f"/api/{path}", headers={"Origin": ORIGIN}, **options)
        assert response.status_code == expected_status, response.text
        return response.json()

    def open_page(self, url):
        self.page = self.send_request("GET", url).text
        names = "question|student|by|revision|answer-digest|count"
        values = {name: html.unescape(value) for name, value in re.findall(f'data-({names})="(.*?)"', self.page)}
        self.form = values | {"answer_digest": values["answer-digest"], "member_count": values["count"]}
        self.item_ids = re.findall('name="item" value="(.*?)"', self.page)
        self.rubric_revision = re.search('name="revision" value="(.*?)"', self.page)[1]
        return self

    def open_answer(self, student, question="why", by="answer"):
        return self.open_page(build_url("/mark", student, question=question, by=by))

    def save_mark(self, points="", items=(), comment="", expected_status=200):
        values = {"points": points, "item_ids": [self.item_ids[index] for index in items], "comment": comment}
        reply = self.post("mark", expected_status, **self.form, **values)
        if expected_status == 200:
            self.form["revision"] = reply["revision"]
        return reply

    def edit_rubric(self, action, expected_status=200, **values):
        reply = self.post(
            action, expected_status, question=self.form["question"], revision=self.rubric_revision, **values
        )
        self.open_page(f"{build_url('/mark', question=self.form['question'])}&student={self.form['student']}")
        return reply["message"]

    def download_sheet(self):
        return list(
            csv.DictReader(io.StringIO(self.send_request("GET", "/sheet?question=why").content.decode("utf-8-sig")))
        )


@pytest.fixture
def record(tmp_path):
    with ClassRecord(copy_graded_course(tmp_path) / "out") as record:
        yield record


@pytest.fixture
def mia(record):
    return Marker(create_app(record, "secret"), "Mia")


@pytest.fixture
def noa(mia):
    return Marker(mia.app, "Noa")


def get_question(record, student, question_id="why"):
    result = record.load_final_result(record.load_submission(student))
    return next(question for question in result.all_questions if question.id == question_id)


def get_overrides(record, question_id="why"):
    overrides = {student: get_question(record, student, question_id).override for student in STUDENTS}
    return {student: points for student, points in overrides.items() if points is not None}


def format_sheet(rows, **edits):
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, list(rows[0]))
    writer.writeheader()
    writer.writerows(row | edits.get(row["student"], {}) for row in rows)
    return buffer.getvalue()


def test_an_answer_shows_mathematics_code_outputs_and_images(mia):
    page = mia.open_answer("eve").page
    assert "<mfrac>" in page
    assert '<span class="n">slope</span>' in page
    assert "<pre>slope 2</pre>" in page
    assert f'<img src="data:image/png;base64,{PIXEL}"' in page
    assert "Your answer" not in page
    assert re.findall('<img src="data:(.*?);', mia.open_answer("gus").page) == ["image/png", "image/svg+xml"]


def test_a_checked_question_shows_its_stub_the_code_and_the_failure(mia):
    text = mia.get_text(build_url("/mark", "cy", question="double"))
    assert re.search("Return twice x.* 2 identical answers.* def helper .* def double .* ZeroDivisionError", text)
    assert "import" not in text


def test_a_really_graded_feedback_page_marks_the_line_and_folds_the_handout(record):
    visible, _, folded = (record.directory / "feedback/cy.html").read_text("utf-8").partition('id="handout"')
    assert '<li class="failing"><mark>    return 1 / 0</mark>' in visible
    assert "import math" not in visible
    assert "import math" in folded


def test_only_answers_that_look_the_same_share_a_mark(mia, record):
    for student, points in [("ann", "3"), ("cy", "0"), ("eve", "1,5")]:
        mia.open_answer(student).save_mark(points)
    # Fay's figure differs from Eve's, and Łukasz's answer may be in his PDF.
    assert get_overrides(record) == {"ann": 3, "bob": 3, "cy": 0, "dee": 0, "eve": 1.5}
    assert "5 of 8 marked" in mia.get_text("/")


def test_a_groups_mark_leaves_a_separate_mark_alone(mia, noa, record):
    mia.open_answer("ann")
    noa.open_answer("bob", by="student").save_mark("1")
    assert mia.save_mark("1")["message"] == "Saved for 1 student."
    mia.save_mark("2")
    assert get_overrides(record) == {"ann": 2, "bob": 1}
    assert "1 other student in this group: 1 point by Noa" in mia.get_text(build_url("/mark", "ann", question="why"))


def test_editing_an_item_rescores_everyone_who_has_it(mia, record):
    mia.open_answer("ann").edit_rubric("item", description="Names the factor", points="3")
    mia.edit_rubric("item", description="Clear", points="2")
    mia.save_mark(items=[0, 1], comment="Good.")
    mia.open_answer("eve").save_mark(items=[0])
    mia.open_answer("fay").save_mark("2", items=[0])
    assert get_overrides(record) == {"ann": 4, "bob": 4, "eve": 3, "fay": 2}
    message = mia.edit_rubric("item", item_id=mia.item_ids[0], description="Factor", points="0.5")
    assert "Rescored 3 students. Typed points stay as they were, for 1 student." in message
    assert get_overrides(record) == {"ann": 2.5, "bob": 2.5, "eve": 0.5, "fay": 2}
    assert get_question(record, "bob").comment == "Factor (+0.5)\nClear (+2)\nGood."
    mia.edit_rubric("delete-item", item_id=mia.item_ids[0])
    assert get_overrides(record) == {"ann": 2, "bob": 2, "fay": 2}
    assert "3 of 8 marked" in mia.get_text("/")
    mia.post("undo")
    assert get_overrides(record)["eve"] == 0.5


def test_deductions_count_from_full_marks_and_credit_from_the_checks(mia, record):
    mia.open_answer("eve").edit_rubric("item", description="Vague", points="-1")
    mia.save_mark(items=[0])
    assert get_overrides(record) == {"eve": 3}
    mia.open_answer("cy", "double").edit_rubric("item", description="Right idea", points="1")
    mia.save_mark(items=[0])
    mia.open_answer("Łukasz", "double").save_mark(items=[0])  # there is no score to add to
    assert get_overrides(record, "double") == {"cy": 1, "dee": 1}
    assert "1 without a score" in mia.get_text("/")


def test_a_written_question_is_given_points(mia, record):
    question_id = "extra"
    assert "Give it points first" in mia.open_answer("ann", question_id).save_mark("1", expected_status=400)["message"]
    mia.edit_rubric("max-points", points="5")
    assert (get_question(record, "ann", question_id).max_points, get_question(record, "ann", question_id).score) == (
        5,
        None,
    )
    mia.save_mark("5")
    assert "7 typed marks would exceed" in mia.edit_rubric("max-points", 400, points="4")
    assert "would exceed" in mia.post("undo", 400, edit_id=1)["message"]
    assert "cannot be set here" in mia.open_answer("ann", "double").edit_rubric("max-points", 400, points="9")


@pytest.mark.parametrize("points", ["4.5", "-1", "nan", "two", "1,000"])
def test_invalid_points_are_refused(mia, record, points):
    assert "from 0 to 4" in mia.open_answer("ann").save_mark(points, expected_status=400)["message"]
    assert get_overrides(record) == {}


def test_no_change_overwrites_one_that_the_marker_has_not_seen(mia, noa, record):
    mia.open_answer("ann").edit_rubric("item", description="Factor", points="1")
    noa.open_answer("ann").save_mark("1")
    reply = mia.save_mark("2", expected_status=409)
    assert reply["message"] == "Noa has changed this meanwhile, to: 1 point."
    assert get_overrides(record) == {"ann": 1, "bob": 1}
    mia.form["revision"] = reply["revision"]
    mia.save_mark("2")
    assert "Mia has changed this mark since" in noa.post("undo", 409)["message"]
    noa.edit_rubric("item", item_id=noa.item_ids[0], description="Noa's", points="2")
    assert "changed the rubric" in mia.edit_rubric("item", 409, item_id=mia.item_ids[0], description="Mia's")
    noa.edit_rubric("delete-item", item_id=noa.item_ids[0])
    assert "deleted that rubric item" in mia.save_mark(items=[0], expected_status=409)["message"]
    assert get_overrides(record) == {"ann": 2, "bob": 2}


def test_undo_steps_back_through_the_markers_own_changes(mia, noa, record):
    noa.open_answer("ann").save_mark("1")
    mia.open_answer("ann").save_mark("2")
    mia.save_mark("3")
    noa.open_answer("eve").save_mark("4")
    mia.post("undo")
    assert get_overrides(record) == {"ann": 2, "bob": 2, "eve": 4}
    assert re.search(r"1 / 4 Noa , \d{4}-", mia.get_text(mia.post("undo")["url"]))
    assert mia.post("undo", 400)["message"] == "There is nothing to undo."
    mia.post("undo", edit_id=6)
    assert get_overrides(record) == {"ann": 2, "bob": 2, "eve": 4}
    assert re.search("Mia .* Redo: 2 points, for 2 students .* Noa .* 4 points", mia.get_text("/history"))


def test_an_item_that_others_use_is_not_removed_by_undo(mia, noa):
    mia.open_answer("ann").edit_rubric("item", description="Factor", points="1")
    noa.open_answer("eve").save_mark(items=[0])
    assert "in use" in mia.post("undo", 409)["message"]


def test_markers_are_sent_to_different_answers_until_all_are_marked(mia, noa, record):
    for _ in range(3):
        for marker in (mia, noa):
            marker.open_page("/go?question=why")
        assert mia.form["answer_digest"] != noa.form["answer_digest"]
        for marker in (mia, noa):
            marker.save_mark("2")
    assert get_overrides(record) == dict.fromkeys(STUDENTS, 2)
    assert "Every answer to why is marked" in mia.get_text(build_url("/go", "ann", question="why", to="unmarked"))


def test_comments_are_offered_for_reuse(mia):
    mia.open_answer("ann").save_mark(comment="Name the factor.\n<b>Be brief.")
    mia.open_answer("eve").save_mark(comment="Name the factor.")
    page = mia.send_request("GET", "/comments?question=why&query=FACTOR+name").text
    assert re.findall(r'value="(.*?)".*×(\d)', page) == [("Name the factor.", "3")]
    assert "&lt;b&gt;Be brief." in mia.open_answer("fay").page


def test_marks_survive_a_regrade_and_a_changed_answer_is_flagged(mia, record):
    directory = record.directory.parent
    mia.open_answer("ann").save_mark("3")
    mia.open_answer("eve").save_mark("2")
    sheet = mia.download_sheet()
    late = {
        "late/ann/twice.ipynb": make_notebook("def double(x):\n    return x + x", "It has a factor of 2."),
        "late/eve/twice.ipynb": make_notebook(RIGHT, "Rewritten."),
        "late/fay/twice.ipynb": make_notebook(RIGHT, "Also rewritten."),
    }
    write_files(directory, late | {"sheet.csv": format_sheet(sheet, fay={"points": "1"})})
    grade_class(directory, "late", "--marks", "sheet.csv")
    assert get_overrides(record) == {"ann": 3, "bob": 3, "eve": 2, "fay": 1}
    assert [student for student in STUDENTS if get_question(record, student).has_stale_mark] == ["eve", "fay"]
    assert "Changed since it was marked" in (directory / "out/report.html").read_text("utf-8")
    assert "answer has changed" in mia.save_mark("4", expected_status=409)["message"]
    restarted = Marker(create_app(record, "secret"), "Mia")
    for marker in (mia, restarted):
        assert "2 of 8 marked 2 changed since marking" in marker.get_text("/")
    mia.open_answer("eve").save_mark("2")
    assert not get_question(record, "eve").has_stale_mark


def test_the_exports_follow_the_marks(mia, record):
    mia.open_answer("ann").edit_rubric("item", description="Names the factor", points="3")
    mia.save_mark(items=[0])
    export_class(record)
    assert (read_grades(record.directory)["bob"]["why"], read_grades(record.directory)["bob"]["total"]) == ("3", "7")
    assert "Names the factor (+3)" in (record.directory / "feedback/ann.html").read_text("utf-8")
    assert json.loads((record.directory / "results/ann.json").read_bytes())["score"] == 7


def test_a_sheet_applies_only_edited_lines_and_never_replaces_a_newer_mark(mia, noa, record):
    mia.open_answer("ann").edit_rubric("item", description="Factor", points="3")
    mia.save_mark(items=[0], comment="- First.\n=Second.")
    sheet = noa.download_sheet()
    assert (sheet[0]["answer"], sheet[0]["points"], sheet[0]["comment"]) == (
        "It has a factor of 2.",
        "3",
        "'- First.\n'=Second.",
    )
    assert noa.post("sheet", content=format_sheet(sheet))["message"] == "Saved 0 marks from the sheet."
    without_comments = [{name: row[name] for name in row if name != "comment"} for row in sheet]
    assert "Saved 0 marks" in noa.post("sheet", content=format_sheet(without_comments))["message"]
    mia.open_answer("eve").save_mark("4")
    mia.open_answer("fay").save_mark("4")
    edited = format_sheet(sheet, ann={"comment": "New."}, bob={"points": "2"}, eve={"points": "1"}, gus={"points": "0"})
    assert noa.post("sheet", content=edited)["details"] == ["eve, why: kept 4 points by Mia; the sheet has 1 point"]
    assert "Saved 0 marks" in noa.post("sheet", content=edited)["message"]
    mia.edit_rubric("item", item_id=mia.item_ids[0], description="Factor", points="1")
    assert get_overrides(record) == {"ann": 1, "bob": 2, "eve": 4, "fay": 4, "gus": 0}
    assert get_question(record, "bob").comment == "Factor\n- First.\n=Second."
    noa.post("undo")
    assert get_overrides(record) == {"ann": 1, "bob": 1, "eve": 4, "fay": 4}


def test_an_invalid_sheet_saves_nothing(mia, record):
    edited = format_sheet(mia.download_sheet(), ann={"points": "1"}, bob={"points": "9"})
    assert mia.post("sheet", 400, content=edited)["message"].startswith("The sheet, line 3: `why` is worth 4 points")
    assert "no header row" in mia.post("sheet", 400, content="hello")["message"]
    assert get_overrides(record) == {}


def test_hidden_names_appear_on_no_page(mia):
    mia.open_answer("bob", by="student").save_mark("1")
    urls = ["/students", "/history", build_url("/submission", "bob"), build_url("/submission", "Łukasz")]
    urls += [build_url("/mark", student, question=name) for student in ("bob", "dee") for name in ("why", "double")]
    pattern = r"\b(ann|bob|cy|dee|Łukasz)(\b|s_)"
    assert all(re.search(pattern, mia.send_request("GET", url).text) for url in urls if url != "/history")
    mia.cookies["autograder-hide-names"] = "1"
    for url in urls:
        response = mia.send_request("GET", url)
        assert response.status_code == 200
        assert not re.search(pattern, f"{url} {response.text}")


def test_search_and_download(mia):
    assert "1 student Łukasz wrong file" in mia.get_text("/students?query=LUKASZ")
    response = mia.send_request("GET", build_url("/file", "Łukasz", number=1))
    assert response.content == b"%PDF-1.7"
    assert response.headers["Content-Disposition"].startswith("attachment;")
    for url in ("/mark?question=none", "/submission?student=none", build_url("/file", "ann", number=2)):
        assert mia.send_request("GET", url).status_code == 404


def test_requests_need_the_token_a_loopback_host_and_the_apps_origin(mia, record):
    body = mia.open_answer("ann").form | {"points": "4"}
    for headers in (
        {},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "http://other.test:8642", "Host": "other.test:8642"},
        {"Origin": ORIGIN, "Sec-Fetch-Site": "same-site"},
    ):
        assert mia.send_request("POST", "/api/mark", json=body, headers=headers).status_code == 403
    assert get_overrides(record) == {}
    mia.cookies["autograder-token-8642"] = "guess"
    for url in ("/", "/?token=", "/?token=é", "/app.js", "/sheet"):
        assert mia.send_request("GET", url).status_code == 403
    response = mia.send_request("GET", "/?token=secret")
    assert response.headers["Set-Cookie"] == "autograder-token-8642=secret; Path=/; HttpOnly; SameSite=Strict"
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_a_save_to_a_locked_record_fails_with_a_message(mia, record):
    mia.open_answer("ann")
    record.connection.execute("PRAGMA busy_timeout = 0")
    with closing(sqlite3.connect(record.path, autocommit=True)) as other:
        other.execute("BEGIN")
        other.execute("SELECT * FROM marks").fetchall()  # a reader blocks only the commit
        assert "database is locked" in mia.save_mark("1", expected_status=503)["message"]
    assert "0 of 8 marked" in mia.get_text("/")
    mia.save_mark("1")
    assert get_overrides(record) == {"ann": 1, "bob": 1}


def test_a_failed_export_is_shown_on_every_page(mia, tmp_path):
    async def export():
        exporter.schedule_export()
        await exporter.wait_until_current()

    exporter = mia.app.state.marking.exporter = BackgroundExporter(tmp_path / "moved")
    asyncio.run(export())
    assert re.search("out of date: .*moved has no class.sqlite", mia.open_answer("ann").page)


def test_serve_names_a_directory_without_a_class(tmp_path):
    process = run_autograder("serve", tmp_path)
    assert process.returncode == 2
    assert "has no class.sqlite" in process.stderr


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 7), st.sampled_from([None, "a", "b"]))))
def test_the_queue_agrees_with_a_recomputation(updates):
    queue = AnswerQueue({str(number): (0, str(number % 3)) for number in range(8)})
    marks = {}
    for number, mark_key in [*((number, None) for number in range(8)), *updates]:
        marks[number] = mark_key
        queue.update_student(str(number), mark_key, is_pending=mark_key is None)
    pending_groups = sorted({number % 3 for number in marks if marks[number] is None})
    assert queue.pending_group_count == len(pending_groups)
    for number in marks:
        expected = {str(other) for other in marks if other % 3 == number % 3 and marks[other] == marks[number]}
        assert set(queue.get_members(str(number))) == expected
        following = queue.find_next_pending(str(number), ())
        next_groups = [group for group in pending_groups if group > number % 3] + pending_groups
        assert (following and (int(following) % 3, marks[int(following)])) == (
            (next_groups[0], None) if next_groups else None
        )
