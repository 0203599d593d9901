"""Tasks that the bundled policy was never trained on, and the script that shows each can be done.

A script runs from the start of an episode. It cannot label any state as the experts in expert.py
do, so these tasks cannot train a flow policy.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import ClassVar

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.robot.kinematics import Kinematics
from ragu_sim.tasks.franka.expert import pointing_down, step_towards, yaw_across
from ragu_sim.tasks.franka.task import FrankaTask
from ragu_sim.worlds.world import World

Commands = Iterator[Floats]
"""Joint vectors (D,), one a tick."""

_FINGERS = ("left_finger", "right_finger")
_REACHED_M = 0.06
_AT_REST_M_S, _AT_REST_RAD_S = 0.02, 0.3
_CRUISE_M = 0.2
_GRIP_S = 1.0


class Hand:
    """Moves the tool, pointing down, through a script's waypoints."""

    def __init__(self, world: World) -> None:
        self._kinematics, self._period_s = Kinematics(world.robot), world.robot.period_s
        self._joints = world.joints
        pose = self._kinematics.base_from_tool(self._joints)
        self.place_m, self.yaw = pose[:3, 3], math.atan2(pose[1, 0], pose[0, 0])
        self.closed = False

    def step(self, goal_m: Floats, yaw: float) -> Floats:
        """The command for one tick on the way to a goal."""
        self.place_m, self.yaw = step_towards(self.place_m, self.yaw, goal_m, yaw, self._period_s)
        self._joints = self._kinematics.reach(self._joints, pointing_down(self.place_m, self.yaw))
        return np.append(self._joints[:-1], float(not self.closed))

    def move(self, goal_m: Floats, yaw: float, within_m: float = 0.002) -> Commands:
        while math.dist(self.place_m, goal_m) > within_m or abs(self.yaw - yaw) > 0.05:
            yield self.step(goal_m, yaw)

    def rise(self) -> Commands:
        yield from self.move(np.append(self.place_m[:2], _CRUISE_M), self.yaw, within_m=0.04)

    def come_down_on(self, goal_m: Floats, length_yaw: float | None = None) -> Commands:
        """Go up, across and down, turning the fingers to close across `length_yaw` if given."""
        yaw = self.yaw if length_yaw is None else yaw_across(self.yaw, length_yaw, goal_m)
        if self.place_m[2] < _CRUISE_M:
            yield from self.rise()
        yield from self.move(np.append(goal_m[:2], _CRUISE_M), yaw, within_m=0.01)
        yield from self.move(goal_m, yaw)

    def grip(self, closed: bool) -> Commands:
        self.closed = closed
        for _ in range(round(_GRIP_S / self._period_s)):
            yield self.step(self.place_m, self.yaw)

    def grasp(self, place_m: Floats, length_yaw: float) -> Commands:
        yield from self.come_down_on(place_m, length_yaw)
        yield from self.grip(True)

    def release(self, place_m: Floats, length_yaw: float | None = None) -> Commands:
        yield from self.come_down_on(place_m, length_yaw)
        yield from self.grip(False)


class ScriptedTask(FrankaTask):
    """A task with a scripted expert. Its helpers read the true poses and contacts."""

    shifts: ClassVar[tuple[str, ...]] = ("none", "camera")

    @abstractmethod
    def _script(self, hand: Hand) -> Commands:
        """Do the task."""

    def expert(self) -> Commands:
        hand = Hand(self.world)
        yield from self._script(hand)
        yield from hand.rise()
        while True:
            yield hand.step(hand.place_m, hand.yaw)

    def _scatter(
        self, rng: np.random.Generator, room_m: Mapping[str, float], heights_m: Mapping[str, float]
    ) -> None:
        """Stand bodies anywhere in reach, at any angle. No two circles of `room_m` overlap."""
        while True:
            spots = {body: self._spot(rng, (0.38, 0.64), 0.27) for body in room_m}
            pairs = combinations(spots, 2)
            if all(math.dist(spots[a], spots[b]) > room_m[a] + room_m[b] for a, b in pairs):
                break
        for body, spot in spots.items():
            self._stand(body, np.append(spot, heights_m.get(body, 0)), rng.uniform(0, 2 * np.pi))

    def _place(self, body: str) -> Floats:
        return self.world.data.body(body).xpos.copy()

    def _yaw(self, body: str) -> float:
        """The direction of the body's x axis."""
        xmat = self.world.data.body(body).xmat
        return math.atan2(xmat[3], xmat[0])

    def _apart_m(self, body: str, other: str) -> float:
        """Between their middles, seen from above."""
        return math.dist(self._place(body)[:2], self._place(other)[:2])

    def _is_upright(self, body: str) -> bool:
        """Within 10 degrees."""
        return bool(self.world.data.body(body).xmat[8] > 0.985)

    def _is_reached(self, place_m: Floats) -> bool:
        return math.dist(self.world.true_tool(0).translation, place_m) < _REACHED_M

    def _touching(self, body: str) -> set[str]:
        """The bodies in contact with this one. The table is `world`."""
        model = self.world.model
        pairs = model.geom_bodyid[self.world.data.contact.geom]
        pairs = pairs[(pairs == model.body(body).id).any(axis=1)]
        return {model.body(touched).name for touched in np.unique(pairs)} - {body}

    def _is_held(self, body: str) -> bool:
        return self._touching(body).issuperset(_FINGERS)

    def _is_still(self, body: str) -> bool:
        velocity = self.world.data.joint(body).qvel
        speed, spin = math.hypot(*velocity[:3]), math.hypot(*velocity[3:])
        return speed < _AT_REST_M_S and spin < _AT_REST_RAD_S

    def _rests_on(self, body: str, support: str) -> bool:
        """Whether it is still and touches nothing but `support`, so the hand has let go."""
        return self._touching(body) == {support} and self._is_still(body)


def furthest(first: bool, second: bool, third: bool) -> int:
    """The score of the furthest of a task's three milestones that holds."""
    if third:
        return 75
    if second:
        return 50
    return 25 if first else 0
