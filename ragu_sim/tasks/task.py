"""What evaluation, training and the simulated driver ask of a task."""

from abc import ABC, abstractmethod
from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import unknown
from ragu_core.perception.camera import RgbdFrame
from ragu_core.policies.interface import Observation
from ragu_sim.world import World


class Task(ABC):
    """True poses are for the score, the expert and the simulated operator. Everything else gets
    `observe` and `rgbd`."""

    time_limit_s: ClassVar[float]
    shifts: ClassVar[tuple[str, ...]]
    cameras: ClassVar[tuple[str, ...]]
    depth_cameras: ClassVar[tuple[str, ...]] = ()
    ends_on_success: ClassVar[bool] = True

    world: World
    perceived_objects: Floats = np.empty((0, 3))
    """(N, 3) as a simulated pose sensor reported them at the start of the episode."""

    @abstractmethod
    def __init__(self, detailed: bool = False) -> None:
        """A `detailed` scene is for people to look at, and slower to draw."""

    def reset(self, seed: int, shift: str = "none") -> None:
        """The same seed gives the same objects and arm under every shift."""
        self.check_shift(shift)
        self._reset(np.random.default_rng(seed), shift)
        mujoco.mj_forward(self.world.model, self.world.data)

    @classmethod
    def check_shift(cls, shift: str) -> None:
        if shift not in cls.shifts:
            raise unknown("shift", shift, cls.shifts)

    def observe(self, stamp_ns: int, cameras: tuple[str, ...], instruction: str) -> Observation:
        for name in cameras:
            if name not in self.cameras:
                raise unknown("camera", name, self.cameras)
        images = {name: self.world.cameras.rgb(name) for name in cameras}
        return Observation(stamp_ns, self.world.joints, images, instruction, self.perceived_objects)

    def rgbd(self, camera: str) -> RgbdFrame:
        if camera not in self.depth_cameras:
            raise unknown("depth camera", camera, self.depth_cameras)
        return self.world.cameras.rgbd(camera)

    @abstractmethod
    def _reset(self, rng: np.random.Generator, shift: str) -> None: ...

    @abstractmethod
    def succeeded(self) -> bool:
        """Whether this moment counts as success."""

    def still_done(self) -> bool:
        """Whether the result has lasted, judged at the end of the episode."""
        return self.succeeded()


class Score:
    """One episode's result so far."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.success = False
        self.elapsed_s = 0.0

    def over(self, elapsed_s: float) -> bool:
        """Judge the present moment, and say whether the episode has ended."""
        self.elapsed_s = elapsed_s
        self.success = self.success or self._task.succeeded()
        ended = self.success and self._task.ends_on_success
        return ended or elapsed_s >= self._task.time_limit_s - 1e-9

    def __str__(self) -> str:
        return f"{'success' if self.success else 'failure'} after {self.elapsed_s:.1f} s"

    @property
    def held(self) -> bool:
        return self.success and self._task.still_done()
