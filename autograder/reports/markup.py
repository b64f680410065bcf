"""Rendering untrusted Markdown, LaTeX and HTML as markup that runs no script and loads no URL."""

import html
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any
lazy from xml.etree import ElementTree

from markupsafe import Markup, escape
lazy import nh3
lazy from latex2mathml.converter import convert_to_element
lazy from markdown_it import MarkdownIt
lazy from markdown_it.renderer import RendererHTML
lazy from markdown_it.token import Token
lazy from mdit_py_plugins.amsmath import amsmath_plugin
lazy from mdit_py_plugins.dollarmath import dollarmath_plugin
lazy from mdit_py_plugins.texmath import texmath_plugin

from autograder.reports.text import escape_unprintable

type ImageResolver = Callable[[str], str | None]  # from an image's URL to a data URL, if the submission has it

MAX_MARKDOWN_CHARACTERS = 20_000  # longer text is shown as typed: some inputs take quadratic time to parse
MAX_FORMULA_CHARACTERS = 2_000

_HTML_TAGS = frozenset(
    {"b", "blockquote", "br", "center", "code", "del", "div", "em", "font", "hr", "i", "img", "li", "ol", "p", "pre"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "s", "span", "strong", "sub", "sup", "u", "ul"}
    | {"caption", "table", "tbody", "td", "tfoot", "th", "thead", "tr"}
)
_MATHML_TAGS = frozenset(
    {"math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mroot", "mrow", "mspace", "msqrt", "mstyle"}
    | {"msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover"}
)
_MATHML_ATTRIBUTES = {"accent", "display", "displaystyle", "fence", "form", "linethickness", "mathvariant", "stretchy"}
_ATTRIBUTES = {
    "img": {"alt", "src"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
} | dict.fromkeys(_MATHML_TAGS, _MATHML_ATTRIBUTES)
_TAG = re.compile(r"""</?(\w+)(?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+))*\s*/?>""")
_MARKDOWN_SYNTAX = re.compile(r"[$*_`~<&|\\\[]|^(?:[\s#>+=-](?<!\n)|\d+[.)])", re.MULTILINE)
_OTTER_MARKER = re.compile(r"<!-- (BEGIN|END) QUESTION -->")
_MACRO_DEFINITION = re.compile(r"\\(def|(re)?new[a-z]+|DeclareMathOperator)\b")  # expansion can be exponential
# Narrower than `escape_unprintable`: names and prose need joiners and no-break spaces.
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_BACKTICKS = re.compile(r"`([^`\n]+)`")


def escape_controls(text: str) -> str:
    """Normalize line endings, and escape the characters that could hide or reorder other text."""
    if text.isprintable():
        return text
    return _CONTROLS.sub(lambda match: escape_unprintable(match[0]), re.sub(r"\r\n?", "\n", text))


def render_message(text: str) -> Markup:
    """Escape plain text, and show what stands between backticks as code."""
    return Markup(_BACKTICKS.sub(r"<code>\1</code>", str(escape(escape_controls(text)))))


def render_markdown(text: str, resolve_image: ImageResolver = lambda url: None) -> Markup:
    """Render Jupyter's Markdown. Links, unknown tags and images that `resolve_image` lacks appear as text."""
    text = escape_controls(_OTTER_MARKER.sub("", text))
    if not _MARKDOWN_SYNTAX.search(text):  # most answers, which then need neither the parser nor its import
        paragraphs = filter(None, re.split(r"\n{2,}", text.strip()))
        return Markup().join(Markup("<p>{}</p>").format(paragraph) for paragraph in paragraphs)
    if len(text) > MAX_MARKDOWN_CHARACTERS:
        return Markup("<pre>{}</pre>").format(text)
    return sanitize_html(_get_parser().render(text), resolve_image)


def sanitize_html(source: str, resolve_image: ImageResolver = lambda url: None) -> Markup:
    """Keep only allowlisted tags and attributes. An image that `resolve_image` lacks is replaced by its name."""
    images: list[str] = []

    def replace_image_url(tag: str, attribute: str, value: str) -> str:
        if attribute != "src":
            return value
        images.append(value)
        return f"#{len(images) - 1}"

    def render_image(match: re.Match[str]) -> str:
        index = re.search(r' src="#(\d+)"', match[0])
        url = images[int(index[1])] if index else ""
        if data_url := resolve_image(url):
            return Markup('<img src="{}" alt="Image in the answer">').format(data_url)
        return Markup('<span class="tag">image, not shown here: {}</span>').format(escape_controls(url[:80]))

    cleaned = nh3.clean(
        source,
        tags=set(_HTML_TAGS | _MATHML_TAGS),
        attributes=_ATTRIBUTES | {"*": set()},
        attribute_filter=replace_image_url,
        url_schemes={"attachment", "data", "file", "http", "https"},
    )
    # nh3 serializes every tag in one form, with `<` and `>` escaped inside attribute values.
    return Markup(re.sub(r"<img\b[^>]*>", render_image, escape_controls(cleaned)))


def _render_formula(latex: str, *, is_block: bool) -> str:
    """Convert `latex` to MathML, or show its source if it cannot be converted."""
    if len(latex) <= MAX_FORMULA_CHARACTERS and not _MACRO_DEFINITION.search(latex):
        source = re.sub(r"\{(aligned|eqnarray\*?)\}", "{align*}", latex)
        source = re.sub(r"\\(begin|end)\{equation\*?\}", "", source)
        try:
            root = convert_to_element(source, display="block" if is_block else "inline")
            for element in root.iter():  # the converter mixes character references with unescaped text
                element.text = element.text and html.unescape(element.text)
            return ElementTree.tostring(root, encoding="unicode")
        except Exception:  # its errors share no base class
            pass
    return f"<code>{html.escape(latex)}</code>"


def _render_math(renderer: RendererHTML, tokens: Sequence[Token], index: int, *_: Any) -> str:
    token = tokens[index]
    return _render_formula(token.content.strip(), is_block=token.type != "math_inline")


def _render_raw_html(renderer: RendererHTML, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """Escape all but allowlisted tags, so that prose such as `list<int>` or `a<b and c>d` is not lost."""
    source, parts, end = tokens[index].content, [], 0
    for match in _TAG.finditer(source):
        if match[1].lower() in _HTML_TAGS:
            parts += [source[end : match.start()].replace("<", "&lt;"), match[0]]
            end = match.end()
    return "".join(parts) + source[end:].replace("<", "&lt;")


@cache
def _get_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.disable(["link", "autolink", "reference"])
    parser.use(texmath_plugin, delimiters="brackets")
    parser.disable(["math_block", "math_block_eqno"])  # texmath's block rules drop the rest of the closing line
    parser.use(amsmath_plugin)
    parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
    for name in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(name, _render_math)
    for name in ("html_inline", "html_block"):
        parser.add_render_rule(name, _render_raw_html)
    return parser
