"""Matching one camera's colour, depth and camera info by their stamps."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from ragu_nodes.messages import stamp_of

PAIRED_WITHIN_NS = 20_000_000
_KEPT = 5


def pairing(streams: int, on_set: Callable[..., None]) -> list[Callable[[Any], None]]:
    """One function for each stream, to hand its messages to. `on_set` gets each matched set."""
    try:
        import message_filters
    except ImportError:  # it comes with every ROS install, but not with the ROS wheels
        return [partial(_match, recent, at, on_set) for at, recent in _queues(streams)]
    inlets = [message_filters.SimpleFilter() for _ in range(streams)]
    synchronizer = message_filters.ApproximateTimeSynchronizer(
        inlets, _KEPT, PAIRED_WITHIN_NS / 1e9
    )
    synchronizer.registerCallback(on_set)
    return [inlet.signalMessage for inlet in inlets]


def _queues(streams: int) -> list[tuple[int, list[deque[Any]]]]:
    recent: list[deque[Any]] = [deque(maxlen=_KEPT) for _ in range(streams)]
    return [(at, recent) for at in range(streams)]


def _match(recent: list[deque[Any]], at: int, on_set: Callable[..., None], message: Any) -> None:
    def gap_ns(other: Any) -> int:
        return abs(stamp_of(other.header) - stamp_of(message.header))

    recent[at].append(message)
    if all(recent):
        nearest = [min(stream, key=gap_ns) for stream in recent]
        if max(map(gap_ns, nearest)) <= PAIRED_WITHIN_NS:
            on_set(*nearest)
