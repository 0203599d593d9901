"""A websocket to a server that speaks openpi's protocol."""

from contextlib import ExitStack
from typing import Any

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect
from websockets.sync.connection import Connection

from ragu_core.errors import RaguError, one_line
from ragu_core.serving import wire


class LinkError(RaguError):
    """The server cannot be reached just now. The next request connects again."""


class Link:
    """One request at a time. It connects at once, and again after a drop."""

    def __init__(self, address: str, timeout_s: float) -> None:
        self.address, self._timeout_s = address, timeout_s
        self._connection: Connection | None = None
        self._closing = ExitStack()
        self.about = self._connect()
        """What a ragu server says of itself; empty for a stock one."""

    def ask(self, request: dict[str, Any], timeout_s: float = 0) -> dict[str, Any]:
        if not self._connection and self._connect() != self.about:
            self.close()
            raise RaguError(f"{self.address} now serves a different kind of policy; start again")
        return self._exchange(request, timeout_s)

    def close(self) -> None:
        self._closing.close()
        self._connection = None

    def _connect(self) -> dict[str, Any]:
        try:
            connecting = connect(
                self.address,
                compression=None,
                proxy=None,
                open_timeout=self._timeout_s,
                ping_interval=None,  # a server that is compiling answers no ping
                close_timeout=0.1,
                max_size=wire.MAX_MESSAGE_BYTES,
            )
            self._connection = self._closing.enter_context(connecting)
        except (OSError, ValueError, WebSocketException) as error:
            cause = one_line(error)
            raise LinkError(f"cannot reach the policy at {self.address}: {cause}") from error
        return self._exchange(None).get("ragu") or {}

    def _exchange(self, request: dict[str, Any] | None, timeout_s: float = 0) -> dict[str, Any]:
        assert self._connection
        try:
            if request:
                self._connection.send(wire.pack(request))
            reply = self._connection.recv(timeout_s or self._timeout_s)
        except (OSError, WebSocketException) as error:
            # A late answer must never be taken for the answer to the next request.
            self.close()
            raise LinkError(f"lost the policy at {self.address}: {one_line(error)}") from error
        if isinstance(reply, str):
            self.close()
            last_line = " ".join(reply.strip().splitlines()[-1:])[:300]
            raise RaguError(f"the policy at {self.address} failed: {last_line}")
        return wire.unpack(reply)
