"""Guidance over an episode: the phase, the candidate followed, its slack, and the gripper."""

from dataclasses import dataclass, replace

import numpy as np

from ragu_core.arrays import Floats, Mask
from ragu_core.errors import InputError
from ragu_core.guidance.phases import Phase, PhaseTracker
from ragu_core.guidance.steering import Course, Steering
from ragu_core.policies.interface import Observation, Policy
from ragu_core.retrieval.routes import USUAL_SIGMA_M, Routes
from ragu_core.robot.chain import ToolPath, chain_of, tool_path
from ragu_core.robot.description import Robot
from ragu_core.settings import GuidanceSettings

_RELEASED_WITHIN_M = 0.12
_NEAR_M = 0.07
_ARRIVED_M = 0.008
_INSIST_S = 2.0
_REOPEN_ABOVE_M = np.array([0.0, 0.0, 0.06])
_DOUBT = (0.5, 3.0)  # the least and the most that uncertainty scales the slack by
_WRIST_MARGIN_RAD = 0.05
_RETREAT_M = np.array([[0.0, 0.0, 0.0], [0.0, 0.0, 0.08]])


@dataclass
class _Attempt:
    """What is forgotten when the phase changes."""

    chosen: int | None = None
    arrived_ns: int | None = None
    blocked_ns: int | None = None


def _other_arms(robot: Robot, arm: int) -> list[int]:
    """Their joints and grippers, less what this arm shares with them, such as a waist."""
    joints = [
        {*chain_of(robot, at).columns.tolist(), each.gripper_index}
        for at, each in enumerate(robot.arms)
    ]
    return sorted(set().union(*joints) - joints[arm])


class Guidance:
    def __init__(
        self, robot: Robot, settings: GuidanceSettings, routes: Routes, period_s: float
    ) -> None:
        """`period_s` is the time between the policy's rows."""
        self._robot, self._settings, self._period_s = robot, settings, period_s
        if routes.arm >= len(robot.arms):
            raise InputError(f"the paths are for arm {routes.arm}, which {robot.name} has not")
        self._chain = chain_of(robot, routes.arm)
        self._gripper = robot.arms[routes.arm].gripper_index
        self._idle = _other_arms(robot, routes.arm)
        self._idle_at: Floats | None = None
        self._tracker = PhaseTracker()
        self._take_up(routes)

    def follow(self, routes: Routes) -> None:
        """Carry on in the same phase, along new routes if an object has moved."""
        if routes is not self._routes and not np.array_equal(routes.paths, self._routes.paths):
            self._take_up(routes)

    def _take_up(self, routes: Routes) -> None:
        self._routes, self._attempt = routes, _Attempt()
        reach, carry = routes.paths.transpose(1, 0, 2, 3)
        retreat = np.tile(carry[0, -1] + _RETREAT_M, (len(carry), 1, 1))
        self._paths = {Phase.REACH: reach, Phase.CARRY: carry, Phase.DONE: retreat}

    @property
    def chosen(self) -> int | None:
        return self._attempt.chosen

    def sample(
        self, policy: Policy, seen: Observation, rng: np.random.Generator, corrected: bool = False
    ) -> Floats:
        """The policy's chunk (H, D), guided.

        While an operator's correction is in effect the policy gets no slack: it would see the
        correction through its cameras as an error, and steer it out again.
        """
        settings, now_ns = self._settings, seen.stamp_ns
        here = tool_path(self._chain, seen.joints[None])
        tool = here.positions[0]
        phase = self._update_phase(seen, tool)
        paths = self._paths[phase]
        # After a miss the fingers open above the object, or they would shove it about.
        reopening = phase == Phase.REACH and not self._tracker.is_open
        if reopening:
            paths = paths + _REOPEN_ABOVE_M
        waypoint = paths[0, -1]
        distance_m = float(np.linalg.norm(tool - waypoint))
        insists = self._out_of_patience(distance_m, now_ns) or (
            corrected and settings.patience_s > 0
        )
        doubt = float(np.clip(self._routes.sigmas_m[phase != Phase.REACH] / USUAL_SIGMA_M, *_DOUBT))
        tube_m = 0.0 if insists or self._tracker.dwell_s else settings.tube_m * doubt
        course = Course(paths, tool, tube_m, self._tracker.dwell_s)
        heading_rad = self._routes.grasp_heading_rad
        if phase == Phase.REACH and settings.align_grasp and heading_rad is not None:
            turn_rad = self._turn(here, seen.joints, heading_rad)
            course = replace(course, heading_rad=here.headings[0], turn_rad=turn_rad)
        kept = self.chosen if settings.keep_candidate else None
        steering = Steering(self._chain, settings, course, self._period_s, kept)
        rows = policy.sample(seen, rng, steering)
        self._attempt.chosen = steering.chosen
        if settings.weight and settings.hold_other_arms:
            self._idle_at = seen.joints[self._idle] if self._idle_at is None else self._idle_at
            rows[:, self._idle] = self._idle_at
        if not (settings.weight and settings.gripper_radius_m):
            return rows

        offsets = tool_path(self._chain, rows).positions - waypoint
        distances = np.linalg.norm(offsets, axis=1)
        if phase == Phase.REACH:
            # Perception knows an object's height far better than its place on the table.
            distances[offsets[:, 2] > settings.grasp_height_m * max(doubt, 1)] = np.inf
        nearest, state = np.minimum.accumulate(distances), float(phase != Phase.CARRY)
        if phase == Phase.DONE or reopening or (self._routes.searching and phase == Phase.REACH):
            rows[:, self._gripper] = state
        elif insists:
            rows[:, self._gripper] = np.where(nearest < _ARRIVED_M, 1 - state, state)
        else:
            self._gate_gripper(
                rows, nearest > settings.gripper_radius_m * max(doubt, 1), state, now_ns
            )
        return rows

    def _update_phase(self, seen: Observation, tool: Floats) -> Phase:
        before, release = self._tracker.phase, self._paths[Phase.CARRY][0, -1]
        at_release = bool(np.linalg.norm(tool - release) < _RELEASED_WITHIN_M)
        phase = self._tracker.update(seen.stamp_ns, seen.joints[self._gripper], at_release)
        if phase != before:
            self._attempt = _Attempt()
        return phase

    def _turn(self, here: ToolPath, joints: Floats, heading_rad: float) -> float:
        """The shorter way to that heading or its opposite, unless the wrist cannot go so far."""
        turn = (heading_rad - here.headings[0] + np.pi / 2) % np.pi - np.pi / 2
        wrist, robot = self._chain.columns[-1], self._robot
        after = joints[wrist] + turn * here.jacobians[0, 5, wrist]
        if robot.lower[wrist] + _WRIST_MARGIN_RAD < after < robot.upper[wrist] - _WRIST_MARGIN_RAD:
            return turn
        return turn - np.copysign(np.pi, turn)

    def _out_of_patience(self, distance_m: float, now_ns: int) -> bool:
        """Near a waypoint the policy and the waypoint take turns, since either may be the one
        that is wrong: the policy first, then guidance with no slack, gripper included."""
        attempt, patience_s = self._attempt, self._settings.patience_s
        if attempt.arrived_ns is None and distance_m < _NEAR_M:
            attempt.arrived_ns = now_ns
        if attempt.arrived_ns is None or not patience_s:
            return False
        return (now_ns - attempt.arrived_ns) * 1e-9 % (patience_s + _INSIST_S) >= patience_s

    def _gate_gripper(self, rows: Floats, too_far: Mask, state: float, now_ns: int) -> None:
        """The gripper keeps its state until the chunk has come near the waypoint.

        A wrong waypoint would block it for ever, so a policy that keeps asking gets its way.
        """
        attempt = self._attempt
        if not (too_far[0] and abs(rows[0, self._gripper] - state) > 0.5):
            attempt.blocked_ns = None
        elif attempt.blocked_ns is None:
            attempt.blocked_ns = now_ns
        elif now_ns - attempt.blocked_ns > self._settings.gripper_timeout_s * 1e9:
            return
        rows[too_far, self._gripper] = state
