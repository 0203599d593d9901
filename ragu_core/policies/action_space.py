"""What a policy's numbers mean as motion: absolute, relative to the chunk's start, or DROID's
velocities; and which way round its gripper is."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.policies.interface import ActionMap, Guide, Observation
from ragu_core.robot.description import Robot
from ragu_core.settings import PolicySettings

DROID_STEP_RAD = 0.2
"""A DROID action of 1 sets the target this far from the measured joint."""

_CLIP_ROUNDS = 3

Steer = Callable[[Floats, Floats, float], Floats]
"""(chunk, the model's velocity there, flow time) -> what to add to that velocity. All (H, D)."""


@dataclass(frozen=True)
class ActionSpace:
    """Converts between the robot's joint vectors and a policy's state and actions."""

    robot: Robot
    settings: PolicySettings

    @property
    def kind(self) -> str:
        """`policy.actions`. Hardware never runs with that unstated."""
        return "absolute" if self.settings.actions == "unstated" else self.settings.actions

    def state(self, joints: Floats) -> Floats:
        """A joint vector as the policy expects it; or, applied to its gripper actions, as we do."""
        flipped = self.robot.is_gripper & (self.settings.gripper == "open-low")
        return np.where(flipped, 1 - joints, joints)

    def joints(self, actions: Floats, present: Floats) -> Floats:
        """(H, D) absolute joint vectors for the policy's un-normalised actions (H, D)."""
        width = len(present)
        if actions.ndim != 2 or actions.shape[1] != width or not len(actions):
            raise InputError(
                f"the policy's actions have shape {actions.shape}; {self.robot.name} needs rows "
                f"of {width}"
            )
        if self._is_velocity:
            # Each joint alone, as openpi's DROID client does.
            actions = np.where(self.robot.is_gripper, actions, np.clip(actions, -1, 1))
        return self._linear(actions, present)

    def steer(self, guide: Guide, to_actions: ActionMap, present: Floats) -> Steer:
        """`guide`, for a sampler that calls us. `to_actions` undoes the model's normalisation.

        Velocities add up, so a row's position depends on every row before it. Guidance is shown
        the running sums, in which each row stands alone, and its answer is differenced back.
        """
        summed = ~self.robot.is_gripper & self._is_velocity
        scale = np.where(np.abs(to_actions.scale) < 1e-9, 1e-9, to_actions.scale)
        spread = np.where(summed, np.sqrt(np.cumsum(scale**2, axis=0)), scale)
        offset = self._linear(to_actions.offset, present)
        first = self._linear(np.ones((1, len(present))), present) - self._linear(
            np.zeros((1, len(present))), present
        )

        def shown(chunk: Floats) -> Floats:
            if not self._is_velocity:
                return chunk
            return np.where(summed, np.cumsum(scale * chunk, axis=0) / spread, chunk)

        latest: list[Floats] = []
        guided = guide(lambda _chunk, _time: latest[-1], ActionMap(offset, first * spread))

        def change(chunk: Floats, velocity: Floats, time: float) -> Floats:
            latest[:] = [shown(velocity)]
            wanted = guided(shown(chunk), time) - latest[-1]
            if not self._is_velocity:
                return wanted
            return np.where(summed, np.diff(wanted * spread, axis=0, prepend=0) / scale, wanted)

        # In the model's units: where DROID's actions are clipped, and where the model's own are.
        ends = [(end - to_actions.offset) / scale for end in (-1, 1)]
        low, high = np.where(summed, np.sort(ends, axis=0), [[[-np.inf]], [[np.inf]]])
        if to_actions.clipped:
            low, high = np.maximum(low, -1), np.minimum(high, 1)

        def change_within_bounds(chunk: Floats, velocity: Floats, time: float) -> Floats:
            """What lies past a bound is not motion, so clip and guide in turn."""
            clean = start = chunk + (1 - time) * velocity
            touched = np.zeros((len(chunk), 1), bool)
            for _ in range(_CLIP_ROUNDS):
                clean = np.clip(clean, low, high)
                step = (1 - time) * change(chunk, (clean - chunk) / (1 - time), time)
                clean, touched = clean + step, touched | step.any(axis=1, keepdims=True)
            return touched * (clean - start) / (1 - time)

        return change_within_bounds if to_actions.clipped or self._is_velocity else change

    @property
    def _is_velocity(self) -> bool:
        return self.kind == "droid-velocity"

    def _linear(self, actions: Floats, present: Floats) -> Floats:
        arm = actions
        if self._is_velocity:
            arm = self.settings.tracking_gain * DROID_STEP_RAD * np.cumsum(actions, axis=0)
        if self.kind != "absolute":
            arm = present + arm
        return np.where(self.robot.is_gripper, self.state(actions), arm)


def probed(unnormalise: Callable[[Floats], Floats], shape: tuple[int, ...]) -> ActionMap:
    """A model's own post-processing as an ActionMap, found by running it on constants.

    That serves mean and deviation, quantiles, extremes and relative actions alike, with no need
    to know where each keeps its statistics.
    """
    offset = unnormalise(np.zeros(shape))
    half, double = (unnormalise(np.full(shape, value)) - offset for value in (0.5, 2.0))
    return ActionMap(offset, 2 * half, clipped=not np.allclose(double, 4 * half, atol=1e-4))


def blank_observation(joints: Floats, cameras: Iterable[str], instruction: str = "") -> Observation:
    """For a trial run of a policy with no camera at hand."""
    images = {camera: np.zeros((224, 224, 3), np.uint8) for camera in cameras}
    return Observation(0, joints, images, instruction)


def camera_names(
    settings: PolicySettings, keys: tuple[str, ...], optional: tuple[str, ...] = ()
) -> dict[str, str]:
    """Our camera for each of a policy's image keys. A key that is not mapped keeps its name, and
    one of the `optional` ones that is mapped to `none` is left out."""
    mapped = settings.camera_map()
    if stray := [key for key in mapped if key not in keys]:
        raise InputError(
            f"policy.cameras names {stray[0]!r}, but the policy's images are "
            f"{', '.join(keys) or 'none'}"
        )
    cameras = {key: mapped.get(key, key) for key in keys if mapped.get(key) != "none"}
    needed = [key for key in keys if key not in cameras and (key not in optional or not cameras)]
    if needed:
        raise InputError(f"policy.cameras leaves out {needed[0]}, which the policy needs")
    for key, camera in cameras.items():
        if not re.fullmatch(r"\w+", camera):
            raise InputError(
                f"no camera can be called {camera!r}; say which of yours gives that image, as "
                f"policy.cameras: {key}=CAMERA"
            )
    return cameras
