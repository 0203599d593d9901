"""Push a microwave's door, which stands 45 to 85 degrees open, to within 5 degrees of shut."""

import cmath
import math
from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.franka.expert import Expert, Move, Rule, funnel, yaw_across
from ragu_sim.tasks.franka.objects import add_microwave
from ragu_sim.tasks.franka.parts import DRAWN_ONLY, box
from ragu_sim.tasks.franka.task import FrankaTask

_AJAR_RAD, _SHUT_RAD = np.radians([45, 85]), math.radians(5)
# From the hinge: along the door, and behind it.
_START_M, _TOUCH_M, _HEIGHT_M = 0.165 + 0.055j, 0.017, 0.138


class CloseMicrowave(FrankaTask):
    """Push a microwave's open door shut."""

    time_limit_s = 12.0
    labels: ClassVar = {"microwave door": "door", "microwave": "microwave"}
    wordings = ("close the microwave", "close the microwave door", "shut the microwave")
    rewordings = ("push the microwave door closed", "swing the microwave closed")
    other_colours: ClassVar = {"microwave": (0.7, 0.2, 0.2), "door": (0.35, 0.3, 0.45)}

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        door = add_microwave(spec)
        box(
            door,
            "latch",
            (0.01, 0.012, 0.077),
            (0.3, 0.7, 0.8),
            pos=[0, 0.209, 0.085],
            **DRAWN_ONLY,
        )

    def _lay_out(self, rng: np.random.Generator) -> None:
        self._face_robot(rng, "microwave", self._spot(rng, (0.67, 0.74), 0.2), 0.3)
        self._ajar_rad = self.world.data.joint("door").qpos[0] = rng.uniform(*_AJAR_RAD)

    def angle_rad(self) -> float:
        return float(self.world.data.joint("door").qpos[0])

    def hinge(self) -> tuple[complex, float]:
        """Its place on the table, and the direction in which the shut door runs from there."""
        xmat = self.world.data.body("microwave").xmat
        return complex(*self.world.data.body("door").xpos[:2]), math.atan2(xmat[4], xmat[1])

    def first_waypoint(self) -> Floats:
        return _from_door(*self.hinge(), self.angle_rad(), _START_M)

    def milestone(self) -> int:
        if (left := self.angle_rad() / self._ajar_rad) < 0.97:
            return 75 if left < 0.7 else 50
        return 25 * (math.dist(self.world.true_tool(0).translation, self.first_waypoint()) < 0.06)

    def succeeded(self) -> bool:
        return self.angle_rad() < _SHUT_RAD

    def teacher(self) -> Expert:
        return _DoorExpert(self)


def _from_door(hinge: complex, shut_rad: float, angle_rad: float, spot_m: complex) -> Floats:
    """(3,) in the base frame, at the height of the push."""
    flat = hinge + spot_m.conjugate() * cmath.exp(1j * (shut_rad - angle_rad))
    return np.array([flat.real, flat.imag, _HEIGHT_M])


def _to_door(hinge: complex, shut_rad: float, angle_rad: float, tool: Floats) -> complex:
    return ((complex(*tool[:2]) - hinge) / cmath.exp(1j * (shut_rad - angle_rad))).conjugate()


def _can_push(spot_m: complex, tool: Floats) -> bool:
    return bool(
        0.11 < spot_m.real < 0.21 and 0 < spot_m.imag < 0.08 and tool[2] < _HEIGHT_M + 0.012
    )


class _DoorExpert(Expert):
    def __init__(self, task: CloseMicrowave) -> None:
        super().__init__(task.world)
        self._task = task

    def _in_contact(self) -> bool:
        tool = self._tool()[0]
        return _can_push(_to_door(*self._task.hinge(), self._task.angle_rad(), tool), tool)

    def _target(self) -> tuple[Floats, float | None]:
        return self._task.first_waypoint(), self._task.hinge()[1] - np.pi / 2

    def _rule(self) -> Rule:
        door, angle_rad = self._task.hinge(), self._task.angle_rad()
        push_yaw = yaw_across(0.0, door[1] - np.pi / 2, np.ones(3))

        def rule(tool: Floats, yaw: float, opening: float) -> Move:
            nonlocal angle_rad
            spot_m = _to_door(*door, angle_rad, tool)
            if not _can_push(complex(spot_m.real, spot_m.imag + 0.01), tool):
                start = _from_door(*door, angle_rad, _START_M)
                return Move(
                    funnel(tool, start, math.dist(tool[:2], start[:2]) - 0.01), push_yaw, True
                )
            angle_rad = max(angle_rad + min(spot_m.imag - _TOUCH_M, 0) / spot_m.real, 0)
            ahead_m = max(spot_m.imag - 0.045, _TOUCH_M - 0.006 - _START_M.real * angle_rad)
            return Move(
                _from_door(*door, angle_rad, complex(_START_M.real, ahead_m)), push_yaw, True
            )

        return rule
