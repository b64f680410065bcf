"""Access control: every request needs the token, a loopback host name, and the app's own origin."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class AccessMiddleware:
    """A GET request with `?token=` sets a cookie, which later requests present."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        # Browsers share cookies between ports, so each server needs its own name.
        cookie_name = f"autograder-token-{scope['server'][1]}"
        is_login = scope["method"] == "GET" and self._is_valid(request.query_params.get("token", ""))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(SECURITY_HEADERS)
                if is_login and not refusal:
                    headers.append("Set-Cookie", f"{cookie_name}={self._token}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        refusal = _check_origin(request, is_login=is_login)
        if not (refusal or is_login or self._is_valid(request.cookies.get(cookie_name, ""))):
            refusal = "The token is missing or out of date. Open the address that `autograder serve` printed last."
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send_with_headers)

    def _is_valid(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(errors="replace"), self._token.encode())


def _check_origin(request: HTTPConnection, *, is_login: bool) -> str:
    """Return why the request is refused, if it is. Any port is allowed, because an SSH tunnel may change it."""
    host = request.headers.get("host", "")
    name, _, port = host.rpartition(":")
    if not (host in LOOPBACK_NAMES or (name in LOOPBACK_NAMES and port.isdecimal())):
        return "The Host header must be 127.0.0.1 or localhost."
    own_origin = f"http://{host}"
    origin = request.headers.get("origin", own_origin if request.scope["method"] in ("GET", "HEAD") else "")
    is_own_site = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    if origin != own_origin or not (is_own_site or is_login):  # the printed address may be a link on another site
        return f"Requests must come from {own_origin}."
    return ""
