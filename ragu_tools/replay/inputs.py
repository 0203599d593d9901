"""Each step's inputs, read from the bag just in time and dropped after their last use."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from ragu_core.arrays import Ints
from ragu_core.errors import RaguError
from ragu_nodes import topics
from ragu_runtime import sources
from ragu_runtime.events import Input, Reading
from ragu_tools.replay.sensors import Sensors

_STAMP_ALONE = (sources.EPISODE, sources.OBJECTS)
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

    def at(self, topic: str, stamp_ns: int) -> int:
        """The topic's last stamp that is no later, or else its first."""
        stamps = self.stamps[topic]
        return int(stamps[max(int(stamps.searchsorted(stamp_ns, "right")) - 1, 0)])


class Inputs:
    """`uses` lists every `take` to come. `missing` counts those met by an earlier message."""

    def __init__(self, sensors: Sensors, index: Index, uses: Iterable[tuple[str, int]]) -> None:
        self._readings, self._index = iter(sensors), index
        self._uses = Counter(self._found(topic, key) for topic, key in uses)
        self._held: dict[tuple[str, int], Any] = {}
        self.missing = 0

    def put(self, key: int, event: object) -> None:
        """An event that has been made again, under the key that it had when it was recorded."""
        if isinstance(event, Input) and self._uses[event.source, key]:
            self._held[event.source, key] = event

    def take(self, topic: str, key: int) -> Input | None:
        """None if there is no such event."""
        name, is_sensor = self._found(topic, key), topic in self._index.stamps
        while is_sensor and name not in self._held and (reading := next(self._readings, None)):
            if self._uses[reading[:2]]:
                self._held.setdefault(reading[:2], Reading(*reading))
        event = self._held.get(name)
        self._uses[name] -= 1
        if self._uses[name] <= 0:
            del self._uses[name]
            self._held.pop(name, None)
        if topic in _STAMP_ALONE or sources.camera_of(topic) or is_sensor:
            # Control may hear the idle arm a moment before the recorder has subscribed.
            is_before_the_bag = topic == sources.JOINTS and key < name[1]
            stands_in = name[1] != key and not is_before_the_bag
            return Reading(topic, key, partial(self._value, event, stands_in))
        return event

    def _value(self, reading: Reading | None, stands_in: bool) -> object:
        """Control uses only the stamps of images, so one that is missing matters only here."""
        self.missing += stands_in
        if not reading:
            raise RaguError("an input is not in the bag")
        return reading.value

    def _found(self, topic: str, key: int) -> tuple[str, int]:
        return topic, self._index.at(topic, key) if topic in self._index.stamps else key
