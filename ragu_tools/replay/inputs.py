"""Each step's inputs, read from the bag just in time and dropped after their last use."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from ragu_core.arrays import Ints
from ragu_nodes import topics
from ragu_tools.replay.sensors import Sensors
from ragu_tools.replay.steps import LATEST

_WORDS = (topics.FEEDBACK_TEXT.name, topics.TASK.name)


class Index:
    """What the bag holds: each sensor's stamps, and the words that were said."""

    def __init__(self, sensors: Sensors) -> None:
        stamps = defaultdict(list)
        self.words: list[tuple[str, int, str]] = []
        for topic, stamp_ns, value in sensors:
            if topic in _WORDS:
                self.words.append((topic, stamp_ns, value()))
            else:
                stamps[topic].append(stamp_ns)
        self.stamps: dict[str, Ints] = {topic: np.unique(each) for topic, each in stamps.items()}

    def at(self, topic: str, stamp_ns: int) -> int | None:
        """The topic's last stamp that is no later, or else its first."""
        if (stamps := self.stamps.get(topic)) is None:
            return None
        return int(stamps[max(int(stamps.searchsorted(stamp_ns, "right")) - 1, 0)])


class Inputs:
    """`uses` lists every `take` to come. `missing` counts those met by an earlier message."""

    def __init__(self, sensors: Sensors, index: Index, uses: Iterable[tuple[str, int]]) -> None:
        self._readings, self._index = iter(sensors), index
        self._uses = Counter(self._found(topic, key) for topic, key in uses)
        self._held: dict[tuple[str, int], Any] = {}
        self.missing = 0

    def put(self, topic: str, key: int, value: object) -> None:
        """A message that has been made again."""
        if key == LATEST or self._uses[topic, key]:
            self._held[topic, key] = value

    def take(self, topic: str, key: int) -> Any:
        """None if there is no such message."""
        name, is_sensor = self._found(topic, key), topic in self._index.stamps
        self.missing += name[1] != key
        while is_sensor and name not in self._held and (reading := next(self._readings, None)):
            if self._uses[reading[:2]]:
                self._held.setdefault(reading[:2], reading[2])
        value = self._held.get(name)
        self._uses[name] -= 1
        if self._uses[name] <= 0 and key != LATEST:
            del self._uses[name]
            self._held.pop(name, None)
        return value() if is_sensor and value else value

    def _found(self, topic: str, key: int) -> tuple[str, int]:
        return topic, self._index.at(topic, key) or key
