"""The SQLite database of a class record: its schema, connections, transactions and locks."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from autograder.errors import UsageError

APPLICATION_ID = int.from_bytes(b"PAgr")
BUSY_TIMEOUT_SECONDS = 60

# Entry N upgrades a database from schema version N to N + 1. Never edit an entry that has been released.
MIGRATIONS = (
    """
    CREATE TABLE properties (name TEXT PRIMARY KEY, value BLOB NOT NULL);
    CREATE TABLE blobs (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
    CREATE TABLE files (
        files_digest TEXT NOT NULL,
        path BLOB NOT NULL,
        blob_digest TEXT NOT NULL,
        PRIMARY KEY (files_digest, path)
    ) WITHOUT ROWID;
    CREATE TABLE submissions (student TEXT PRIMARY KEY, files_digest TEXT NOT NULL, metadata BLOB NOT NULL);
    CREATE TABLE results (
        student TEXT PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
        digest TEXT NOT NULL,
        result BLOB NOT NULL
    );
    CREATE TABLE marks (
        revision INTEGER PRIMARY KEY,
        student TEXT NOT NULL,
        question TEXT NOT NULL,
        points REAL,
        comment TEXT NOT NULL,
        source TEXT NOT NULL,
        author TEXT NOT NULL,
        saved_at TEXT NOT NULL,
        files_digest TEXT NOT NULL,
        answer_digest TEXT NOT NULL,
        item_ids TEXT NOT NULL,
        edit_id INTEGER REFERENCES edits
    );
    CREATE INDEX marks_by_student ON marks (student, question, revision);
    CREATE INDEX marks_by_edit ON marks (edit_id);
    CREATE TABLE rubrics (
        revision INTEGER PRIMARY KEY,
        question TEXT NOT NULL,
        rubric BLOB NOT NULL,
        edit_id INTEGER NOT NULL REFERENCES edits
    );
    CREATE INDEX rubrics_by_question ON rubrics (question, revision);
    CREATE TABLE edits (
        id INTEGER PRIMARY KEY,
        author TEXT NOT NULL,
        saved_at TEXT NOT NULL,
        question TEXT NOT NULL,
        student TEXT NOT NULL,
        description TEXT NOT NULL,
        reverted_id INTEGER REFERENCES edits,
        is_undone INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE exports (
        path TEXT PRIMARY KEY,
        source_digest TEXT NOT NULL,
        digest TEXT NOT NULL,
        size INTEGER NOT NULL,
        mtime_ns INTEGER NOT NULL
    );
    """,
)


def connect(path: Path, *, create: bool = False) -> sqlite3.Connection:
    """Open the database at `path` in autocommit mode, upgrading its schema if necessary."""
    # The default rollback journal works on network file systems, and holds no lock across a fork.
    uri = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
    try:
        with ExitStack() as on_failure:
            connection = sqlite3.connect(uri, timeout=BUSY_TIMEOUT_SECONDS, uri=True, autocommit=True)
            on_failure.callback(connection.close)
            connection.execute("PRAGMA foreign_keys = ON")
            if _read_schema_version(connection, path) < len(MIGRATIONS):
                _upgrade_schema(connection, path)
            on_failure.pop_all()
    except sqlite3.DatabaseError as error:
        raise UsageError(f"{path} cannot be opened as a class record: {error}.") from None
    return connection


def _read_schema_version(connection: sqlite3.Connection, path: Path) -> int:
    application_id, version, table_count = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if table_count and application_id != APPLICATION_ID:
        raise UsageError(f"{path} is another program's database. Choose another output directory with -o.")
    if version > len(MIGRATIONS):
        raise UsageError(f"{path} has schema version {version}, which needs a newer release of property-autograder.")
    return int(version)


def _upgrade_schema(connection: sqlite3.Connection, path: Path) -> None:
    with begin_transaction(connection):
        # Another process may have upgraded the schema while this one waited for the lock.
        for script in MIGRATIONS[_read_schema_version(connection, path) :]:
            connection.executescript(script)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


@contextmanager
def begin_transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Commit the block's writes together, or none of them. A nested block joins the outer transaction."""
    if connection.in_transaction:
        yield
        return
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")


@contextmanager
def hold_lock(path: Path, on_wait: Callable[[], object] | None = None) -> Iterator[None]:
    """Exclude other threads and processes that lock `path`. `on_wait` is called once if one of them holds it.

    SQLite's lock is portable, ends with its process, and is not inherited by forked children.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=0.2, autocommit=True)) as connection:
        while not _try_lock(connection):  # short waits let Ctrl-C through
            if on_wait:
                on_wait()
                on_wait = None
        yield


def _try_lock(connection: sqlite3.Connection) -> bool:
    try:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
