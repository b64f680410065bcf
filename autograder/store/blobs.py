"""Sets of files in the class record, addressed by content. A file that many students submit is stored once."""

import hashlib
import sqlite3
from collections.abc import Iterable

from autograder.store.cache import Files, compute_digest
from autograder.store.database import begin_transaction


def save_files(connection: sqlite3.Connection, files: Files) -> str:
    """Store `files`, and return the digest that `load_files` takes."""
    entries = [
        (path.encode(errors="surrogatepass"), hashlib.sha256(content).hexdigest(), content)
        for path, content in sorted(files.items())
    ]
    files_digest = compute_digest([(path, blob_digest) for path, blob_digest, _ in entries])
    if not connection.execute("SELECT 1 FROM files WHERE files_digest = ?", [files_digest]).fetchone():
        with begin_transaction(connection):
            for path, blob_digest, content in entries:
                connection.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", [blob_digest, content])
                connection.execute("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", [files_digest, path, blob_digest])
    return files_digest


def load_files(connection: sqlite3.Connection, files_digest: str) -> Files:
    query = "SELECT path, content FROM files JOIN blobs ON digest = blob_digest WHERE files_digest = ? ORDER BY path"
    return {path.decode(errors="surrogatepass"): content for path, content in connection.execute(query, [files_digest])}


def load_file_digests(connection: sqlite3.Connection, files_digest: str) -> dict[str, str]:
    """Return the SHA-256 digest of each file by path, without reading the contents."""
    rows = connection.execute("SELECT path, blob_digest FROM files WHERE files_digest = ?", [files_digest])
    return {path.decode(errors="surrogatepass"): blob_digest for path, blob_digest in rows}


def delete_unused_files(connection: sqlite3.Connection, used_digests: Iterable[str]) -> None:
    stored = {digest for [digest] in connection.execute("SELECT DISTINCT files_digest FROM files")}
    if unused := stored.difference(used_digests):
        connection.executemany("DELETE FROM files WHERE files_digest = ?", [[digest] for digest in unused])
        connection.execute("DELETE FROM blobs WHERE digest NOT IN (SELECT blob_digest FROM files)")
