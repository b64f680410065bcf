"""What both ends need to mirror a check's `tmp_path` and `monkeypatch` in the student's process."""

import shutil
from pathlib import Path, PurePath
from typing import Any

import msgspec

from autograder.rpc.codecs.scalars import EncodedStr
from autograder.rpc.messages import DirectoryContents

SYNCHRONIZED_FIXTURES = ("tmp_path", "monkeypatch", "capsys")
STUDENT_SCOPE, ENVIRONMENT_SCOPE = "", "os.environ"  # the patch scopes that are not module names
MAX_FILE_COUNT, MAX_PATH_DEPTH = 1000, 10


def replace_directory(part: Any, old: str, new: str) -> Any:
    """Return a copy of a message or an encoded value, with `old` replaced by `new` in all text."""
    match part if old else None:
        case str():
            return part.replace(old, new)
        case EncodedStr(utf8):
            return EncodedStr(utf8.replace(old.encode(), new.encode()))
        case list():
            return [replace_directory(item, old, new) for item in part]
        case msgspec.Struct():
            return type(part)(*(replace_directory(field, old, new) for field in msgspec.structs.astuple(part)))
    return part


def read_directory(directory: Path) -> DirectoryContents:
    paths = sorted(directory.rglob("*"))
    return {path.relative_to(directory).as_posix(): path.read_bytes() if path.is_file() else None for path in paths}


def sync_directory(directory: Path, files: DirectoryContents) -> None:
    """Replace the contents of `directory` with `files`, whose paths are untrusted."""
    _validate_paths(files)
    directory.mkdir(exist_ok=True)
    existing = read_directory(directory)
    for name, content in reversed(existing.items()):
        if name in files and (files[name] is None) == (content is None):
            continue
        if content is None:
            shutil.rmtree(directory / name)
        else:
            (directory / name).unlink()
    for name, content in files.items():
        if content is None:
            (directory / name).mkdir(exist_ok=True)
        elif content != existing.get(name):
            (directory / name).write_bytes(content)


def _validate_paths(files: DirectoryContents) -> None:
    if len(files) > MAX_FILE_COUNT:
        raise ValueError(f"tmp_path may hold at most {MAX_FILE_COUNT} files, not {len(files)}")
    for path in map(PurePath, files):
        if path.anchor or ".." in path.parts or len(path.parts) > MAX_PATH_DEPTH:
            raise ValueError(f"invalid path {path}: must be relative, without '..', and at most {MAX_PATH_DEPTH} deep")
