"""A viser server that only this machine reaches, and only its own page drives.

Any web page may open a websocket to 127.0.0.1, and viser would obey it. It has no option for
that, so we add our rules to its one call of the websockets library, and then prove that they hold.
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

HOST = "127.0.0.1"
_MAX_MESSAGE_BYTES = 100_000
# No other page may frame this one, and this one talks to nobody else.
_POLICY = "frame-ancestors 'none'; connect-src 'self' data: blob:; img-src 'self' data: blob:"


def open_server(port: int) -> Any:
    with mock.patch.object(
        websockets.asyncio.server, "serve", _guarded(websockets.asyncio.server.serve)
    ):
        server = viser.ViserServer(HOST, port, label="ragu", verbose=False)
    try:
        with connect(f"ws://{HOST}:{server.get_port()}", origin=Origin("null"), proxy=None):
            server.stop()
    except InvalidStatus:
        return server
    raise RaguError("this version of viser would let other web pages drive the arm")


def _guarded(serve: Any) -> Any:
    def guarded(handler: Any, host: str, port: int, process_request: Any, **options: Any) -> Any:
        hosts = [f"{name}:{port}" for name in (HOST, "localhost")]

        def screen(connection: Any, request: Any) -> Any:
            # A query could make our page load another's scene, scripts and all.
            if (
                request.headers.get_all("Host") not in ([name] for name in hosts)
                or "?" in request.path
            ):
                return connection.respond(HTTPStatus.FORBIDDEN, f"Open http://{hosts[0]}\n")
            return process_request(connection, request)

        def seal(connection: Any, request: Any, response: Any) -> None:
            response.headers["Content-Security-Policy"] = _POLICY

        ours = {"origins": [f"http://{name}" for name in hosts], "max_size": _MAX_MESSAGE_BYTES}
        return serve(
            handler, host, port, process_request=screen, process_response=seal, **options | ours
        )

    return guarded
