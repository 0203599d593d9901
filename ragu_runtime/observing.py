"""Pairing sensor streams, which arrive at their own rates, into one observation."""

from collections import deque
from collections.abc import Iterable, Sequence

import numpy as np

from ragu_core.errors import RaguError
from ragu_core.policies.interface import Observation
from ragu_runtime import sources
from ragu_runtime.events import Input, Reading

_JOINT_HISTORY = 200


class StaleError(RaguError):
    """An input is missing or too old. The message says which."""


class Observer:
    """Keeps the latest reading of each sensor, and the joints of the last few seconds."""

    def __init__(
        self, cameras: Sequence[str], timeout_s: float, needs_objects: bool = False
    ) -> None:
        self._timeout_s = timeout_s
        self._names = {sources.image(camera): f"image from camera {camera}" for camera in cameras}
        self._names[sources.JOINTS] = "joint state"
        if needs_objects:
            self._names[sources.OBJECTS] = "object positions"
        self._joints: deque[Reading] = deque(maxlen=_JOINT_HISTORY)
        self._latest: dict[str, Reading] = {}

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(self._names)

    def add(self, reading: Reading) -> None:
        self._latest[reading.source] = reading
        if reading.source == sources.JOINTS:
            self._joints.append(reading)

    def joints_at(self, stamp_ns: int) -> Reading:
        """The joints measured nearest that time."""
        nearest = min(self._joints, key=lambda joints: abs(joints.key - stamp_ns), default=None)
        if nearest is None or abs(nearest.key - stamp_ns) > self._timeout_s * 1e9:
            raise StaleError(f"no joint state in the last {self._timeout_s:g} s")
        return nearest

    def readings(self, now_ns: int) -> tuple[Reading, ...]:
        """The joints at the time of the oldest image, and then the latest of everything."""
        for source, name in self._names.items():
            latest = self._latest.get(source)
            if not latest or abs(now_ns - latest.key) > self._timeout_s * 1e9:
                raise StaleError(f"no {name} in the last {self._timeout_s:g} s")
        readings = tuple(self._latest[source] for source in self._names)
        return self.joints_at(observed_ns(readings)), *readings


def observed_ns(latest: Iterable[Reading]) -> int:
    """An observation is as old as its oldest image, or with no camera, as its joints."""
    return min(reading.key for reading in latest if reading.source != sources.OBJECTS)


def observation(inputs: Iterable[Input], instruction: str) -> Observation | None:
    """From what `Observer.readings` gave, or None if `inputs` holds none."""
    readings = [i for i in inputs if isinstance(i, Reading) and i.source != sources.EPISODE]
    if len(readings) < 2:
        return None
    joints, *latest = readings
    images = {camera: r.value for r in latest if (camera := sources.camera_of(r.source))}
    objects = next((r.value for r in latest if r.source == sources.OBJECTS), np.empty((0, 3)))
    return Observation(observed_ns(latest), joints.value, images, instruction, objects)
