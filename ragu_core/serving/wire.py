"""openpi's wire format: msgpack, with an array as its bytes, type and shape. Data only."""

from typing import Any

import msgpack
import numpy as np

from ragu_core.errors import InputError, one_line

MAX_MESSAGE_BYTES = 32 * 2**20
VERSION = 1
"""Of the `ragu` key, which our client and server add to openpi's messages."""


def pack(message: dict[str, Any]) -> bytes:
    return msgpack.packb(message, default=_from_numpy)


def unpack(data: bytes | str) -> dict[str, Any]:
    try:
        message = msgpack.unpackb(data, object_hook=_to_numpy)
    except (ValueError, TypeError, KeyError, msgpack.UnpackException) as error:
        raise InputError(f"the message is not openpi's msgpack: {one_line(error)}") from error
    if not isinstance(message, dict):
        raise InputError("the message is not a map")
    return message


def _from_numpy(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    layout = {b"dtype": value.dtype.str, b"shape": value.shape}
    return {b"__ndarray__": True, b"data": value.tobytes(), **layout}


def _to_numpy(entry: dict[Any, Any]) -> Any:
    if b"__npgeneric__" in entry:
        return entry[b"data"]
    if b"__ndarray__" not in entry:
        return entry
    dtype = np.dtype(entry[b"dtype"])
    if dtype.kind not in "biuf":
        raise ValueError(f"an array of {dtype} is not numbers")
    return np.frombuffer(entry[b"data"], dtype).reshape(entry[b"shape"])
