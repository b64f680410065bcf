"""Keeps SQLite databases in memory, for the confinement mode in which a worker may write no file."""

import functools
import os
from contextlib import closing
from pathlib import Path
from typing import Any
lazy from urllib.parse import quote


def patch_connect(module: Any) -> None:
    connect = module.connect
    open_databases: dict[Path, Any] = {}  # SQLite frees an in-memory database when its last connection closes

    @functools.wraps(connect)
    def connect_in_memory(database: Any, *args: Any, **kwargs: Any) -> Any:
        name = os.fsdecode(database)
        if name in ("", ":memory:") or name.startswith("file:"):
            return connect(database, *args, **kwargs)
        path = Path(name).absolute()
        uri = f"file:{quote(str(path))}?vfs=memdb"
        if path not in open_databases:
            open_databases[path] = connect(uri, uri=True, check_same_thread=False)
            if path.exists():
                with closing(connect(f"{path.as_uri()}?immutable=1", uri=True)) as source:
                    source.backup(open_databases[path])
        return connect(uri, *args, **kwargs | {"uri": True})

    module.connect = connect_in_memory
