"""Rendering a student's cells, with their attachments and saved outputs, as inert HTML."""

import base64
import re
from collections.abc import Container, Iterable
from urllib.parse import unquote

from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.reports.markup import escape_controls, render_markdown, sanitize_html
from autograder.reports.pages import join_code_lines, split_code_lines
from autograder.submission.saved_cells import MimeBundle, SavedCell

MAX_PAGE_IMAGE_BYTES = 20_000_000
MAX_PAGE_CHARACTERS = 300_000  # of source and text output
MAX_OUTPUT_CHARACTERS = 20_000
MAX_HIGHLIGHTED_CHARACTERS = 20_000
MAX_OUTPUTS = 50  # of one cell
RASTER_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_DATA_URL = re.compile(r"data:(image/\w+);base64,(.*)", re.DOTALL)
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
_ANSI_SEQUENCE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


class CellRenderer:
    """Renders the cells of one page, within limits on their total size. Whatever is left out is labelled."""

    def __init__(self) -> None:
        self._remaining_image_bytes = MAX_PAGE_IMAGE_BYTES
        self._remaining_characters = MAX_PAGE_CHARACTERS

    def select_cells(self, cells: Iterable[SavedCell]) -> Iterable[SavedCell | None]:
        """Yield cells until the page is full, and then None if any remain."""
        for cell in cells:
            if self._remaining_characters <= 0:
                yield None
                return
            self._remaining_characters -= 100 * (1 + min(len(cell.outputs), MAX_OUTPUTS))  # short ones cost time too
            yield cell

    def render_source(self, cell: SavedCell, failing_lines: Container[int] = ()) -> Markup:
        source, notice = self._truncate_text(cell.source, MAX_PAGE_CHARACTERS)
        if cell.cell_type == "code":
            return render_code(source, cell.first_line, failing_lines) + notice
        if cell.cell_type != "markdown":
            return Markup("<pre>{}</pre>").format(escape_controls(source)) + notice
        return render_markdown(source, lambda url: self._resolve_image(url, cell.images)) + notice

    def render_outputs(self, cell: SavedCell) -> Markup:
        outputs = [self._render_output(bundle) for bundle in cell.outputs[:MAX_OUTPUTS]]
        if cell.outputs[MAX_OUTPUTS:]:
            outputs.append(_render_notice(f"{len(cell.outputs) - MAX_OUTPUTS:,} more outputs not shown"))
        return Markup().join(outputs)

    def _render_output(self, bundle: MimeBundle) -> Markup:
        if url := self._build_data_url(bundle):
            return Markup('<img src="{}" alt="Figure saved in the notebook">').format(url)
        html = bundle.get("text/html", "")
        # A widget or an interactive plot is empty without its script.
        if html and "<script" not in html and len(html) <= min(MAX_OUTPUT_CHARACTERS, self._remaining_characters):
            self._remaining_characters -= len(html)
            return sanitize_html(html, lambda url: self._resolve_image(url, {}))
        if markdown := bundle.get("text/markdown") or bundle.get("text/latex"):
            text, notice = self._truncate_text(markdown, MAX_OUTPUT_CHARACTERS)
            return render_markdown(text) + notice
        text, notice = self._truncate_text(bundle.get("text/plain", ""), MAX_OUTPUT_CHARACTERS)
        if bundle.keys() - {"text/plain"}:
            notice = _render_notice("output too large or interactive, and not shown in full")
        return Markup("<pre>{}</pre>").format(escape_controls(_ANSI_SEQUENCE.sub("", text).rstrip())) + notice

    def _resolve_image(self, url: str, images: dict[str, MimeBundle]) -> str | None:
        if match := _DATA_URL.fullmatch(url):
            return self._build_data_url({match[1]: match[2]})
        return self._build_data_url(images.get(url) or images.get(unquote(url), {}))

    def _build_data_url(self, bundle: MimeBundle) -> str | None:
        """A browser neither runs the scripts of an SVG in an <img> nor loads its references."""
        for media_type in (*RASTER_TYPES, "image/svg+xml"):
            data = bundle.get(media_type, "")
            if not 0 < len(data) <= self._remaining_image_bytes:
                continue
            self._remaining_image_bytes -= len(data)
            if media_type not in RASTER_TYPES and "<" in data:
                data = base64.b64encode(data.encode()).decode()
            if _BASE64.fullmatch(data):
                return f"data:{media_type};base64,{''.join(data.split())}"
        return None

    def _truncate_text(self, text: str, limit: int) -> tuple[str, Markup]:
        length = max(min(len(text), limit, self._remaining_characters), 0)
        self._remaining_characters -= length
        omitted_count = len(text) - length
        return text[:length], _render_notice(
            f"{omitted_count:,} more characters not shown"
        ) if omitted_count else Markup()


def render_code(code: str, first_line: int = 1, failing_lines: Container[int] = ()) -> Markup:
    """Render Python with line numbers and syntax highlighting."""
    text = "\n".join(split_code_lines(code))
    if len(text) > MAX_HIGHLIGHTED_CHARACTERS:
        html = str(Markup.escape(text))
    else:
        html = highlight(text, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)).removesuffix("\n")
    return join_code_lines(html.split("\n"), first_line, failing_lines)


def _render_notice(text: str) -> Markup:
    return Markup('<p><span class="tag">{}</span></p>').format(text)
