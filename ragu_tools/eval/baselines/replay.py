"""The baseline with no policy: a warped path, played by inverse kinematics."""

import numpy as np
import pinocchio as pin

from ragu_core.arrays import Floats
from ragu_core.guidance.authority import Authority, Decision
from ragu_core.guidance.guidance import Guidance
from ragu_core.guidance.steering import Course, Steering
from ragu_core.policies.interface import Observation, Policy
from ragu_core.robot.chain import chain_of
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Kinematics

_CHUNK_S = 1.6
_RIGHTING_RAD_S = 1.2


class _AlwaysStrict(Authority):
    def decide(self, tool_m: Floats, corrected: bool, offset_m: Floats | None) -> Decision:
        return Decision(is_strict=True)

    @property
    def may_end(self) -> bool:
        return True


class Replay(Guidance):
    """It has ragu's stages, headings and retries, and asks the policy only for a step that has no
    path."""

    authority_type = _AlwaysStrict

    def begun(self) -> None:
        super().begun()
        self._player: _PathPlayer | None = None

    def chunk_along(
        self, steering: Steering, policy: Policy, seen: Observation, rng: np.random.Generator
    ) -> Floats:
        if not self._player:
            self._player = _PathPlayer(self.robot, self.routes.arm, seen.joints, self.period_s)
        steering.chosen = 0
        return self._player.rows(steering.course, seen.joints, self.settings.speed_m_s)


class _PathPlayer:
    """The tool is turned to point down. It points along its axis that leads from the wrist."""

    def __init__(self, robot: Robot, arm: int, joints: Floats, period_s: float) -> None:
        self._kinematics, self._arm, self._period_s = Kinematics(robot), arm, period_s
        tool = chain_of(robot, arm).placements[-1]
        from_wrist = tool[:, :3].T @ tool[:, 3]
        self._pointing = np.sign(from_wrist) * np.eye(3)[np.abs(from_wrist).argmax()]

    def rows(self, course: Course, joints: Floats, speed_m_s: float) -> Floats:
        """(H, D) along the first candidate, which pruning found the most typical."""
        count, robot = round(_CHUNK_S / self._period_s), self._kinematics.robot
        now = self._kinematics.base_from_tool(joints, self._arm)
        headings = np.nan_to_num(
            course.headings(count, self._period_s), nan=np.arctan2(now[1, 1], now[0, 1])
        )
        rotation, rows = now[:3, :3], []
        for target, heading in zip(
            course.targets(count, self._period_s, speed_m_s)[0], headings, strict=True
        ):
            x, y, z = rotation @ self._pointing
            tilt = min(np.arctan2(np.hypot(x, y), -z), _RIGHTING_RAD_S * self._period_s)
            rotation = pin.exp3(tilt * np.array([-y, x, 0]) / (np.hypot(x, y) + 1e-9)) @ rotation
            turn = heading - np.arctan2(rotation[1, 1], rotation[0, 1])
            rotation = pin.exp3(np.array([0, 0, turn])) @ rotation
            goal = pin.SE3(rotation, target).homogeneous
            joints = self._kinematics.reach(joints, goal, self._arm, steps=1)
            rows.append(joints := np.clip(joints, robot.lower, robot.upper))
        return np.array(rows)
