"""Telling a message that is being repeated from a new one."""

from collections.abc import Hashable

_REMEMBERED = 256


class Repeats:
    """A message is a repeat if the same one came within the window. Each repeat renews the
    window, so a steady stream counts once however long it lasts."""

    def __init__(self, window_s: float) -> None:
        self._window_ns = window_s * 1e9
        self._last_ns: dict[int, int] = {}

    def is_repeat(self, message: Hashable, now_ns: int) -> bool:
        key = hash(message)
        last_ns = self._last_ns.pop(key, None)
        self._last_ns[key] = now_ns
        if len(self._last_ns) > _REMEMBERED:
            del self._last_ns[next(iter(self._last_ns))]
        return last_ns is not None and abs(now_ns - last_ns) <= self._window_ns
