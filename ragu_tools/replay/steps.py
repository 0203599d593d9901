"""The steps that the nodes recorded, and an order in which to take them again."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ragu_core.arrays import Floats

PIPELINE = ("perception", "retrieval", "policy", "residual", "control")
# Perception once warped the pool itself, and what it made went by this name.
_IN_FORMAT_1 = {"/ragu/warped_pool": "/ragu/waypoints"}


@dataclass(frozen=True, slots=True)
class Step:
    """As msg/Step.msg."""

    node: str
    call: str
    now_ns: int
    used: tuple[tuple[str, int], ...] = ()
    made: int = 0
    text: str = ""
    seed: int = 0
    force_n: float = 0.0
    values: Floats | None = None
    sequence: int = 0

    @classmethod
    def of(cls, m: Any) -> "Step":
        topics = [_IN_FORMAT_1.get(topic, topic) for topic in m.topics]
        used = tuple(zip(topics, m.keys.tolist(), strict=True))
        values = m.values.copy() if len(m.values) else None
        return cls(
            m.node, m.call, m.now_ns, used, m.made, m.text, m.seed, m.force_n, values, m.sequence
        )


def in_order(steps: Iterable[Step]) -> Iterator[Step]:
    """Each node's in its own order. Between nodes, by time; but since clocks can differ and jump,
    a step also waits for the one that makes its input."""
    queues: dict[str, deque[Step]] = {node: deque() for node in PIPELINE}
    for step in steps:
        queues[step.node].append(step)
    unmade = {step.made for queue in queues.values() for step in queue} - {0}

    def turn(queue: deque[Step]) -> tuple[bool, int]:
        return any(key in unmade for _, key in queue[0].used), queue[0].now_ns

    while waiting := [queue for queue in queues.values() if queue]:
        step = min(waiting, key=turn).popleft()
        unmade.discard(step.made)
        yield step


def count_lost(steps: Iterable[Step]) -> int:
    last: dict[str, int] = {}
    lost = 0
    for step in steps:
        lost += max(step.sequence - last.get(step.node, step.sequence) - 1, 0)
        last[step.node] = step.sequence
    return lost
