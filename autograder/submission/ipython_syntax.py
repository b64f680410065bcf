"""Translates IPython syntax to Python with IPython's own transformers, keeping line numbers.

IPython takes 0.1 s to import, so it is imported only for text that may need it. A handout may lack it: the text is
then left as it is, and is a syntax error.
"""

import re
from contextlib import suppress

MAY_BE_IPYTHON_LINE = re.compile(r"^\s*[%!?,;/]|=\s*[%!]|\?\s*$")
MAY_HAVE_NUMBERED_PROMPT = re.compile(r"^ ?In \[\d+\]: ", re.MULTILINE)
# The body of these runs as if the magic were absent, so it is split into statements like any other cell.
TRANSPARENT_CELL_MAGICS = re.compile(r"\A(?:\s*+%%(?:(?:time|prun)\b.*|capture(?: +--\S+)* *$))++", re.MULTILINE)
# Magics that affect the namespace, and that IPython accepts without `%` in a cell of one line.
AUTOMAGIC = re.compile(r"\A(\s*+)((?:run|time|cd|pylab|env|reset) +[^\s=(].*\s*)\Z")
MAX_LINE_CHARACTERS = 10_000


def strip_prompts(text: str) -> str:
    """Remove pasted `>>>` and `In [1]:` prompts from a cell."""
    with suppress(ImportError):
        from IPython.core.inputtransformer2 import classic_prompt, ipython_prompt

        padding, lines = _split_leading_blank_lines(text)
        stripped = ipython_prompt(classic_prompt(lines))
        return padding + "".join(line if line.endswith("\n") else f"{line}\n" for line in stripped)
    return text


def translate_cell_magic(text: str) -> str:
    """Return a cell that starts with `%%name` as a call to that magic, and any other cell as it is."""
    text = TRANSPARENT_CELL_MAGICS.sub(lambda magics: "\n" * magics[0].count("\n"), text)
    if text.lstrip().startswith("%%"):
        with suppress(ImportError):
            from IPython.core.inputtransformer2 import cell_magic

            padding, lines = _split_leading_blank_lines(text)
            return padding + "".join(cell_magic(lines))
    return text


def escape_automagic(text: str) -> str:
    return AUTOMAGIC.sub(r"\1%\2", text)


def translate_line(lines: list[str]) -> list[str]:
    """Translate one line and its backslash continuations, such as `!ls` or `x = %time f()`. Keeps the line count."""
    if sum(map(len, lines)) <= MAX_LINE_CHARACTERS:
        with suppress(Exception):  # IPython is absent, or raises on text that is neither Python nor IPython
            from IPython.core.inputtransformer2 import TransformerManager

            changed, translated = TransformerManager().do_one_token_transform([f"{line}\n" for line in lines])
            if changed and len(translated) == 1:
                return [translated[0].removesuffix("\n"), *[""] * (len(lines) - 1)]
    return lines


def _split_leading_blank_lines(text: str) -> tuple[str, list[str]]:
    body = text.lstrip("\n")
    return "\n" * (len(text) - len(body)), [f"{line}\n" for line in body.removesuffix("\n").split("\n")]
