"""Pairing sensor streams, which arrive at their own rates, into one observation."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from ragu_core.arrays import Floats, Pixels
from ragu_core.errors import RaguError
from ragu_core.policies.interface import Observation

JOINTS, OBJECTS_SEEN = "joint state", "object positions"
"""The sources that are not cameras."""
_JOINT_HISTORY = 200


class StaleError(RaguError):
    """An input is missing or too old. The message says which."""


class Observer:
    def __init__(
        self, cameras: Sequence[str], timeout_s: float, needs_objects: bool = False
    ) -> None:
        self.cameras, self._timeout_s, self.needs_objects = cameras, timeout_s, needs_objects
        self._joints: deque[tuple[int, Floats]] = deque(maxlen=_JOINT_HISTORY)
        self._images: dict[str, tuple[int, Pixels]] = {}
        self._objects: tuple[int, Floats] = 0, np.empty((0, 3))
        self.used: list[tuple[str, int]] = []
        """The source and stamp of all that the last `observe` or `joints_at` drew on."""

    def add_joints(self, stamp_ns: int, joints: Floats) -> None:
        self._joints.append((stamp_ns, joints))

    def add_image(self, camera: str, stamp_ns: int, image: Pixels) -> None:
        self._images[camera] = stamp_ns, image

    def add_objects(self, stamp_ns: int, positions: Floats) -> None:
        self._objects = stamp_ns, positions

    def joints_at(self, stamp_ns: int) -> Floats:
        """The joints measured nearest that time."""
        nearest = min(self._joints, key=lambda entry: abs(entry[0] - stamp_ns), default=None)
        if nearest is None or abs(nearest[0] - stamp_ns) > self._timeout_s * 1e9:
            raise StaleError(f"no joint state in the last {self._timeout_s:g} s")
        self.used = [(JOINTS, nearest[0])]
        return nearest[1]

    def observe(self, now_ns: int, instruction: str) -> Observation:
        """The latest of everything, dated by the oldest image, with the joints of that moment."""
        stamps = {camera: self._images.get(camera, (0,))[0] for camera in self.cameras}
        stamps[JOINTS] = self._joints[-1][0] if self._joints else 0
        stamp_ns = min(stamps.values())
        if self.needs_objects:
            stamps[OBJECTS_SEEN] = self._objects[0]
        for source, received_ns in stamps.items():
            if abs(now_ns - received_ns) > self._timeout_s * 1e9:
                name = f"image from camera {source}" if source in self.cameras else source
                raise StaleError(f"no {name} in the last {self._timeout_s:g} s")
        images = {camera: self._images[camera][1] for camera in self.cameras}
        joints = self.joints_at(stamp_ns)
        self.used += stamps.items()
        return Observation(stamp_ns, joints, images, instruction, self._objects[1])
