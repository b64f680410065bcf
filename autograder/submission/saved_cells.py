"""A notebook's cells as they were saved, with attachments and outputs, for display to a marker."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import Any

type MimeBundle = dict[str, str]  # content by media type

_DATA_URL = re.compile(r"data:(image/[a-z+]{1,20});base64,([A-Za-z0-9+/=]+)")


@dataclass(frozen=True, slots=True)
class SavedCell:
    cell_type: str  # "markdown", "code" or "raw"
    source: str
    label: str = ""
    first_line: int = 1
    outputs: tuple[MimeBundle, ...] = ()
    images: dict[str, MimeBundle] = field(default_factory=dict)  # by the URL that `source` uses


def read_saved_cells(content: bytes) -> list[SavedCell]:
    """Return all cells, or none if `content` is not a notebook. Malformed outputs and attachments are skipped."""
    try:
        cells = json.loads(content)["cells"]
        return [_convert_cell(cell, f"cell {number}") for number, cell in enumerate(cells, 1)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def extract_pasted_images(source: str) -> tuple[str, dict[str, MimeBundle]]:
    """Turn the data URLs in Markdown, which is how Colab pastes an image, into attachments. Return both parts."""
    images: dict[str, MimeBundle] = {}

    def replace_url(match: re.Match[str]) -> str:
        url = f"attachment:pasted-{hashlib.sha256(match[0].encode()).hexdigest()[:16]}"
        images[url] = {match[1]: match[2]}
        return url

    return _DATA_URL.sub(replace_url, source), images


def _convert_cell(cell: dict[str, Any], label: str) -> SavedCell:
    outputs, attachments = cell.get("outputs"), _get_dict(cell.get("attachments"))
    cell_type, source = _join_text(cell.get("cell_type")), _join_text(cell.get("source"))
    images = {_join_text(f"attachment:{name}"): _convert_bundle(bundle) for name, bundle in attachments.items()}
    if cell_type == "markdown":
        source, pasted_images = extract_pasted_images(source)
        images |= pasted_images
    return SavedCell(
        cell_type,
        source,
        label,
        outputs=tuple(_convert_output(_get_dict(output)) for output in outputs) if isinstance(outputs, list) else (),
        images=images,
    )


def _convert_output(output: dict[str, Any]) -> MimeBundle:
    match output.get("output_type"):
        case "stream":
            return {"text/plain": _join_text(output.get("text"))}
        case "error":
            return {"text/plain": f"{_join_text(output.get('ename'))}: {_join_text(output.get('evalue'))}"}
    return _convert_bundle(output.get("data"))


def _convert_bundle(bundle: object) -> MimeBundle:
    return {key: text for key, value in _get_dict(bundle).items() if key.isascii() and (text := _join_text(value))}


def _get_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _join_text(value: object) -> str:
    """Notebooks store text as one string or as a list of lines. JSON may also hold unpaired surrogates."""
    parts = value if isinstance(value, list) else [value]
    return "".join(part for part in parts if isinstance(part, str)).encode(errors="replace").decode()
