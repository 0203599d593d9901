"""The websocket between the node and its pages: news goes out, and orders come in."""

import asyncio
import contextlib
import json
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ValidationError
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

_SEND_S = 0.05


class Order(BaseModel):
    """One act of the operator's, whole in one message."""

    verb: str
    """A service's name, or `say` or `task`."""
    text: str = ""
    seen_at_s: float = 0.0
    """The node's clock, in the last state that the page had shown."""


class Link:
    """`obey` runs on the server's thread, so that a stop never waits behind a redraw."""

    def __init__(self, obey: Callable[[Order], None]) -> None:
        self._obey = obey
        self._news: dict[tuple[str, str], str] = {}
        self.pages = 0

    def show(self, kind: str, content: object, name: str = "") -> None:
        """Each page gets the latest of each kind and name. A slow one skips those in between."""
        self._news[kind, name] = json.dumps({"kind": kind, "name": name, "content": content})

    async def serve(self, connection: Any) -> None:
        self.pages += 1
        sending = asyncio.create_task(self._send(connection))
        try:
            async for message in connection:
                order = Order.model_validate_json(message)
                self._obey(order)
                if order.verb == "stop":
                    await connection.send(json.dumps({"kind": "stop taken"}))
        except ValidationError:
            await connection.close(CloseCode.INVALID_DATA, "expected an order from the page")
        except ConnectionClosed:
            pass
        finally:
            self.pages -= 1
            sending.cancel()

    async def _send(self, connection: Any) -> None:
        # What is here already may be old, and would make a stalled node look alive.
        sent = dict(self._news)
        with contextlib.suppress(ConnectionClosed):
            while True:
                for key, message in list(self._news.items()):
                    if sent.get(key) is not message:
                        sent[key] = message
                        await connection.send(message)
                await asyncio.sleep(_SEND_S)
