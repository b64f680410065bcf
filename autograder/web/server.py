"""The `serve` command."""

import secrets
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn

from autograder.errors import UsageError
from autograder.store.record import ClassRecord
from autograder.web.app import create_app

HOST = "127.0.0.1"
DEFAULT_PORT = 8642
BUSY_TIMEOUT_MILLISECONDS = 10_000  # all requests wait while one does


def serve_class(directory: Path, port: int | None) -> None:
    """Serve the class recorded in `directory` until interrupted. A `port` of None prefers `DEFAULT_PORT`."""
    token = secrets.token_urlsafe(24)
    with ClassRecord(directory) as record, _create_socket(port) as listener:
        record.connection.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_MILLISECONDS}")
        app = create_app(record, token)
        config = uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False, timeout_graceful_shutdown=5)
        address = f"http://{HOST}:{listener.getsockname()[1]}/?token={token}"
        print(
            f"Marking app: {address}\nAnyone with this address can read and change marks. Ctrl-C stops it.", flush=True
        )
        with suppress(KeyboardInterrupt):  # uvicorn raises it again after its shutdown
            uvicorn.Server(config).run([listener])


def _create_socket(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return socket.create_server((HOST, 0))
        raise UsageError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None
