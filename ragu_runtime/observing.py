"""Pairing sensor streams, which arrive at their own rates, into one observation."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ragu_core.errors import RaguError
from ragu_core.policies.interface import Observation
from ragu_runtime import sources
from ragu_runtime.events import Input, Reading

_MOST_KEPT = 200


class StaleError(RaguError):
    """An input is missing or too old. The message says which."""


class Observer:
    """Keeps each sensor's latest readings, and the joints of the last few seconds.

    With a `history`, an observation also has that many earlier ones, `period_ns` apart.
    """

    def __init__(
        self,
        cameras: Sequence[str],
        timeout_s: float,
        needs_objects: bool = False,
        history: int = 0,
        period_ns: int = 0,
    ) -> None:
        self._timeout_s, self._history, self._period_ns = timeout_s, history, period_ns
        self._names = {sources.image(camera): f"image from camera {camera}" for camera in cameras}
        self._names[sources.JOINTS] = "joint state"
        if needs_objects:
            self._names[sources.OBJECTS] = "object positions"
        self.sources = (*self._names, sources.STATE)
        self._recent = {source: deque[Reading](maxlen=_MOST_KEPT) for source in self.sources}

    def add(self, reading: Reading) -> None:
        recent = self._recent[reading.source]
        recent.append(reading)
        if self._history:
            _ = reading.value  # a simulated camera could not draw it later
        kept_ns = (self._history + 1) * self._period_ns if self._history else 0
        while reading.source != sources.JOINTS and abs(reading.key - recent[0].key) > kept_ns:
            recent.popleft()

    def joints_at(self, stamp_ns: int) -> Reading:
        """The joints measured nearest that time."""
        nearest = self._nearest(sources.JOINTS, stamp_ns)
        if nearest is None or abs(nearest.key - stamp_ns) > self._timeout_s * 1e9:
            raise StaleError(f"no joint state in the last {self._timeout_s:g} s")
        return nearest

    def readings(self, now_ns: int) -> tuple[Reading, ...]:
        """A group for the present, and then one for each earlier moment. A group is the joints at
        the time of its oldest image, and then a reading of every source."""
        for source, name in self._names.items():
            recent = self._recent[source]
            if not recent or abs(now_ns - recent[-1].key) > self._timeout_s * 1e9:
                raise StaleError(f"no {name} in the last {self._timeout_s:g} s")
        latest = [recent[-1] for recent in self._recent.values() if recent]
        stamp_ns = _taken_ns(latest)
        readings = [self.joints_at(stamp_ns), *latest]
        for then_ns in (stamp_ns - back * self._period_ns for back in range(1, self._history + 1)):
            group = [self._nearest(source, then_ns) for source in (sources.JOINTS, *self.sources)]
            readings += filter(None, group)
        return tuple(readings)

    def _nearest(self, source: str, stamp_ns: int) -> Reading | None:
        return min(self._recent[source], key=lambda each: abs(each.key - stamp_ns), default=None)


def observed_ns(readings: Iterable[Input]) -> int:
    """When the observation in `readings` was made."""
    return _taken_ns(_groups(readings)[0][1:])


def observation(inputs: Iterable[Input], instruction: str) -> Observation | None:
    """From what `Observer.readings` gave, or None if `inputs` holds none."""
    if not (groups := _groups(inputs)):
        return None
    present, *earlier = (_observed(group, instruction) for group in groups)
    return replace(present, history=tuple(reversed(earlier)))


def _groups(inputs: Iterable[Input]) -> list[list[Reading]]:
    """Each has two readings of the joints, and begins with one."""
    groups: list[list[Reading]] = []
    joints_seen = 0
    for each in inputs:
        if isinstance(each, Reading) and each.source != sources.EPISODE:
            joints_seen += each.source == sources.JOINTS
            if each.source == sources.JOINTS and joints_seen % 2:
                groups.append([])
            groups[-1].append(each)
    return groups


def _taken_ns(readings: Iterable[Reading]) -> int:
    """An observation is as old as its oldest image, or with no camera, as its joints."""
    return min(reading.key for reading in readings if reading.source != sources.OBJECTS)


def _observed(group: list[Reading], instruction: str) -> Observation:
    joints, *rest = group
    values = {reading.source: reading.value for reading in rest}
    images = {camera: v for source, v in values.items() if (camera := sources.camera_of(source))}
    objects, state = values.get(sources.OBJECTS, np.empty((0, 3))), values.get(sources.STATE)
    return Observation(_taken_ns(rest), joints.value, images, instruction, objects, state=state)
