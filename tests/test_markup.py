"""Rendering students' Markdown and outputs, and finding the code that answers a question."""

import html
import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.reports.markup import render_markdown, sanitize_html
from autograder.results import CheckResult, Listing, QuestionResult, Result, SourceLocation, WrittenResult
from autograder.submission.excerpts import Excerpt, extract_answer_code, extract_failing_code
from autograder.submission.program import read_program
from autograder.submission.saved_cells import SavedCell, read_saved_cells
from autograder.submission.written import find_written_answer
from autograder.web.cells import MAX_PAGE_IMAGE_BYTES, CellRenderer

FRAGMENTS = [
    *"<>\"'$`\n {}&",
    *("<img ", "src=", "alt=", " onerror=x", "<script>", "<math>", "<mtext>", "<table>", "<svg>", "<style>", "<!--"),
    *("<a href=x>", "<p ", "</p>", "![", "](", "x.png", "javascript:x", r"\href{x}", r"\text{", r"\style{x}", "#0"),
]


def extract_text(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup)).strip()


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_no_input_gives_a_script_a_style_or_a_url(source):
    class Checker(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("a", "script", "style", "svg")
            for name, value in attributes:
                assert not name.startswith(("on", "href", "style", "id", "data"))
                assert name != "src" or value == "data:resolved"

    for render in (render_markdown, sanitize_html):
        Checker().feed(render(source, lambda url: "data:resolved"))


@pytest.mark.parametrize(
    "text",
    [
        "It returns list<int> or <class 'str'> if a<b and c>d.",
        "It costs $5, or $10 with tax.",
        "<!-- my answer --> <script>x</script>",
        "See [my notes](http://notes.test/a).",
    ],
)
def test_prose_that_resembles_markup_is_kept(text):
    assert extract_text(render_markdown(text)) == text


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"$\frac{a_1}{b_2}$", "<mfrac>"),
        (r"so \(x^2\)", "<msup>"),
        ("$$\n\\begin{aligned}a &= b\\\\\n- c &= d\\end{aligned}\n$$", "<mtable"),
        (r"$\text{a<b}$", "<mtext>a&lt;b</mtext>"),
        (r"$\frac{$", r"<code>\frac{</code>"),
        (r"$\def\a{\a\a}\a$", r"<code>\def"),
        ("| a |\n|---|\n| **1** |", "<td><strong>1</strong></td>"),
        ("- one\n- two", "<li>two</li>"),
        ("one\n\ntwo", "<p>one</p><p>two</p>"),
        ("two\u202e", r"two\u202e"),
        ("![](http://images.test/a.png)", "image, not shown here: http://images.test/a.png"),
    ],
)
def test_markdown_and_mathematics(source, expected):
    assert expected in render_markdown(source)


def test_otters_question_markers_are_not_shown():
    assert render_markdown("<!-- END QUESTION -->\n\nNext.") == "<p>Next.</p>"


def test_malformed_outputs_do_not_hide_the_cell():
    outputs = [7, {"output_type": "error", "ename": "KeyError", "evalue": "'\ud800'"}, {"data": {"image/png": '"><b>'}}]
    notebook = {"cells": [{"cell_type": "code", "source": ["x\n", "y"], "outputs": outputs, "attachments": []}]}
    [cell] = read_saved_cells(json.dumps(notebook).encode())
    markup = CellRenderer().render_outputs(cell)
    assert cell.source == "x\ny"
    assert "KeyError: '?'" in extract_text(markup)
    assert "<img" not in markup


def test_an_image_pasted_in_colab_does_not_displace_the_text():
    url = f"data:image/png;base64,{'A' * 50_000}"
    notebook = {"cells": [{"cell_type": "markdown", "source": f"**Your answer (why):** ![image.png]({url}) *After.*"}]}
    content = json.dumps(notebook).encode()
    written = find_written_answer(WrittenResult("why", "", 0), [read_program("a.ipynb", content)], [])
    assert written.answer.endswith("*After.*")
    markup = CellRenderer().render_source(read_saved_cells(content)[0])
    assert f'<img src="{url}"' in markup
    assert "<em>After.</em>" in markup


def test_a_page_is_bounded_and_says_what_it_left_out():
    image = {"image/png": "A" * (MAX_PAGE_IMAGE_BYTES // 2)}
    cell = SavedCell("markdown", "![](attachment:a) " * 500, images={"attachment:a": image})
    markup = CellRenderer().render_source(cell)
    assert (markup.count("<img"), markup.count("image, not shown here")) == (2, 498)
    cell = SavedCell("code", "", outputs=({"text/plain": "x" * 1_000_000},))
    assert "980,000 more characters not shown" in CellRenderer().render_outputs(cell)


MODULE = """import math
SCALE = 2

def unused(x):
    return x

@cache
def helper(x):
    return SCALE * first(x)

def second(x):
    unused = helper(x)
    return unused

def first(x):
    return 1 / x
"""


def test_an_answers_code_has_its_helpers_and_the_failing_line_elsewhere():
    check = CheckResult("c", "", 1, False, "failed", location=SourceLocation("a.py", 16))
    question = QuestionResult("second", (check,))
    result = Result("graded", (QuestionResult("first", ()), question), code=(Listing("a.py", MODULE),))
    lines = MODULE.split("\n")
    expected = [Excerpt("a.py", 2, "SCALE = 2"), Excerpt("a.py", 7, "\n".join(lines[6:13]))]
    assert extract_answer_code(result, question) == expected
    assert extract_failing_code(result, question) == [*expected, Excerpt("a.py", 15, "\n".join(lines[14:16]))]
    broken = replace(result, code=(Listing("cell 3", "%time 1\r\ndef second(x)\r\n    return x\r\ndef other(): 1"),))
    assert extract_answer_code(broken, question) == [Excerpt("cell 3", 2, "def second(x)\n    return x")]
    assert extract_answer_code(broken, QuestionResult("q 1", (), cell_numbers=(3,)))[0].first_line == 1
