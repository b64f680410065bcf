"""The app's routes. To add a page, write a function of a `RequestContext` and a template, and add it to `PAGES`."""

import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib.resources import files
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from autograder.errors import UsageError
from autograder.store.history import EditConflict
from autograder.store.record import ClassRecord
from autograder.web import actions, analysis_pages, marking_page, pages, sheets
from autograder.web.actions import MarkConflict, Reply
from autograder.web.context import AppState, RequestContext
from autograder.web.exporter import BackgroundExporter
from autograder.web.groupings import BY_ANSWER
from autograder.web.index import ClassIndex
from autograder.web.security import AccessMiddleware

type Endpoint = Callable[[Request], Awaitable[Response]]

MAX_BODY_BYTES = 20 << 20

PAGES: dict[str, Callable[[RequestContext], Response]] = {
    "/": pages.show_questions,
    "/mark": marking_page.show_answer,
    "/go": marking_page.redirect_to_answer,
    "/comments": marking_page.list_comments,
    "/groups": analysis_pages.show_groups,
    "/similar": analysis_pages.show_pairs,
    "/pair": analysis_pages.show_pair,
    "/students": pages.show_students,
    "/submission": pages.show_submission,
    "/file": pages.download_file,
    "/history": pages.show_history,
    "/sheet": sheets.download_sheet,
}
# Each action has the type of its JSON body. `bytes` passes the body on as it is.
ACTIONS: dict[str, tuple[Callable[[RequestContext, Any], Reply], type]] = {
    "/api/mark": (actions.save_mark, actions.MarkRequest),
    "/api/item": (actions.save_item, actions.RubricRequest),
    "/api/delete-item": (actions.delete_item, actions.RubricRequest),
    "/api/max-points": (actions.set_max_points, actions.RubricRequest),
    "/api/base-score": (actions.set_base_score, actions.RubricRequest),
    "/api/undo": (actions.undo_edit, actions.UndoRequest),
    "/api/sheet": (sheets.upload_sheet, bytes),
}
ASSETS = {
    "/page.css": ("autograder.reports", "templates/page.css", "text/css"),
    "/app.css": ("autograder.web", "static/app.css", "text/css"),
    "/app.js": ("autograder.web", "static/app.js", "text/javascript"),
}


def create_app(record: ClassRecord, token: str) -> Starlette:
    """The app must run in the thread that opened `record`."""
    state = AppState(ClassIndex(record), BackgroundExporter(record.directory))
    state.index.refresh()
    for question in state.index.questions.values():
        if question.is_written:  # the others are indexed on their first visit, since most are never opened
            question.get_queue(BY_ANSWER)

    @asynccontextmanager
    async def export_before_and_after(app: Starlette) -> AsyncIterator[None]:
        state.exporter.schedule_export()  # the previous server may have been killed before it exported
        yield
        await state.exporter.wait_until_current()

    routes = [
        *(Route(path, _create_page_endpoint(handler)) for path, handler in PAGES.items()),
        *(Route(path, _create_action_endpoint(*action), methods=["POST"]) for path, action in ACTIONS.items()),
        *(Route(path, _create_asset_endpoint(*asset)) for path, asset in ASSETS.items()),
    ]
    app = Starlette(routes=routes, middleware=[Middleware(AccessMiddleware, token)], lifespan=export_before_and_after)
    app.state.marking = state
    return app


def _create_page_endpoint(handler: Callable[[RequestContext], Response]) -> Endpoint:
    async def handle_request(request: Request) -> Response:
        context = RequestContext(request)
        try:
            context.index.refresh()
            return handler(context) if context.marker else context.render_page("sign_in.html")
        except (HTTPException, UsageError, sqlite3.Error) as error:
            status_code, message = _describe_error(error)
            return context.render_page("error.html", status_code, message=message)

    return handle_request


def _create_action_endpoint(handler: Callable[[RequestContext, Any], Reply], body_type: type) -> Endpoint:
    async def handle_request(request: Request) -> Response:
        context = RequestContext(request)
        try:
            body = await _read_body(request)
            value = body if body_type is bytes else msgspec.json.decode(body, type=body_type, strict=False)
            if not context.marker:
                raise UsageError("Enter your name first: reload the page.")
            with context.record.begin_transaction():
                context.index.refresh()
                status_code, reply = 200, handler(context, value)
            context.state.exporter.schedule_export()
        except (HTTPException, UsageError, sqlite3.Error, msgspec.DecodeError, UnicodeDecodeError) as error:
            status_code, message = _describe_error(error)
            reply = Reply(message, error.revision if isinstance(error, MarkConflict) else None)
        return Response(msgspec.json.encode(reply), status_code, media_type="application/json")

    return handle_request


def _create_asset_endpoint(package: str, path: str, media_type: str) -> Endpoint:
    content = (files(package) / path).read_bytes()

    async def handle_request(request: Request) -> Response:
        return Response(content, media_type=media_type)

    return handle_request


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"The request is larger than {MAX_BODY_BYTES >> 20} MB.")
    return bytes(body)


def _describe_error(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case EditConflict():
            return 409, str(error)
        case sqlite3.Error():
            return 503, f"The class record cannot be used: {error}."
    return 400, str(error)
