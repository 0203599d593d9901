"""One port that only this machine reaches: our page, its link, and viser's 3D view inside it.

Any web page may open a websocket to 127.0.0.1, and viser would obey it. It has no option for
that, so we add our rules and routes to its one call of the websockets library, and then prove that
the rules hold.
"""

from http import HTTPStatus
from typing import Any
from unittest import mock

import viser
import websockets.asyncio.server
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect
from websockets.typing import Origin

from ragu_core.errors import RaguError
from ragu_core.files import shipped
from ragu_tools.console.link import Link

HOST = "127.0.0.1"
_LINK, _VIEW = "/link", "/view"
_FILES = {
    "/": ("index.html", "text/html"),
    "/console.css": ("console.css", "text/css"),
    "/console.js": ("console.js", "text/javascript"),
}
_MAX_MESSAGE_BYTES = 100_000


def open_server(port: int, link: Link) -> Any:
    """A viser server on `port`, or on the next free one."""
    with mock.patch.object(
        websockets.asyncio.server, "serve", _guarded(websockets.asyncio.server.serve, link)
    ):
        server = viser.ViserServer(HOST, port, label="ragu", verbose=False)
    try:
        with connect(f"ws://{HOST}:{server.get_port()}{_LINK}", origin=Origin("null"), proxy=None):
            server.stop()
    except InvalidStatus:
        return server
    raise RaguError("this version of viser would let other web pages drive the arm")


def _guarded(serve: Any, link: Link) -> Any:
    def guarded(serve_view: Any, host: str, port: int, process_request: Any, **options: Any) -> Any:
        site = _Site(port, process_request)

        async def handle(connection: Any) -> None:
            await (link.serve if connection.request.path == _LINK else serve_view)(connection)

        ours = {"origins": site.origins, "max_size": _MAX_MESSAGE_BYTES}
        return serve(handle, host, port, process_request=site.answer, **options | ours)

    return guarded


class _Site:
    """Answers HTTP requests. `viser_files` is viser's own function for that."""

    def __init__(self, port: int, viser_files: Any) -> None:
        self._hosts = [f"{name}:{port}" for name in (HOST, "localhost")]
        self.origins = [f"http://{name}" for name in self._hosts]
        self._viser_files = viser_files
        ours = " ".join(self.origins)
        # No other page may frame these two, and they talk to nobody else.
        self._page_policy = (
            f"default-src 'self'; img-src data:; frame-src {ours}; frame-ancestors 'none'"
        )
        self._view_policy = (
            f"connect-src 'self' data: blob:; img-src 'self' data: blob:; frame-ancestors {ours}"
        )

    def answer(self, connection: Any, request: Any) -> Any:
        """None lets a websocket open, if its Origin is ours."""
        # A query could make viser load another's scene, scripts and all.
        if request.headers.get_all("Host") not in ([h] for h in self._hosts) or "?" in request.path:
            return connection.respond(HTTPStatus.FORBIDDEN, f"Open {self.origins[0]}\n")
        if request.path in (_LINK, _VIEW) and "Upgrade" in request.headers:
            return self._viser_files(connection, request)
        if request.path == _VIEW:
            plain = type(request)("/", type(request.headers)())  # not compressed
            page = bytes(self._viser_files(connection, plain).body).decode() + _read("view.html")
            return _respond(connection, page, "text/html", self._view_policy)
        if request.path in _FILES:
            name, kind = _FILES[request.path]
            return _respond(connection, _read(name), kind, self._page_policy)
        return connection.respond(HTTPStatus.NOT_FOUND, f"Open {self.origins[0]}\n")


def _read(name: str) -> str:
    return shipped("config", "console", name).read_text("utf-8")


def _respond(connection: Any, text: str, kind: str, policy: str) -> Any:
    response = connection.respond(HTTPStatus.OK, text)
    del response.headers["Content-Type"]
    response.headers["Content-Type"] = f"{kind}; charset=utf-8"
    response.headers["Content-Security-Policy"] = policy
    response.headers["Cache-Control"] = "no-store"
    return response
