"""Guidance over an episode: the phase, the candidate being followed, and the gripper rule."""

import numpy as np

from ragu_core.arrays import Floats, Mask
from ragu_core.guidance.phases import Phase, PhaseTracker
from ragu_core.guidance.steering import Steering
from ragu_core.policies.interface import Observation, Policy
from ragu_core.robot.chain import chain_of, tool_paths
from ragu_core.robot.description import Robot
from ragu_core.settings import GuidanceSettings

_RELEASED_WITHIN_M = 0.12
_NEAR_M = 0.07
_ARRIVED_M = 0.008
_INSIST_S = 2.0


class Guidance:
    def __init__(self, robot: Robot, settings: GuidanceSettings, candidates: Floats) -> None:
        """`candidates` is (K, phases, P, 3) in the base frame."""
        self._robot, self._settings, self._candidates = robot, settings, candidates
        self._chain = chain_of(robot)
        self._gripper = robot.arms[0].gripper_index
        self._tracker = PhaseTracker()
        self._blocked_since_ns: int | None = None
        self._arrived_ns: int | None = None
        self._insistent = settings.model_copy(update={"tube_m": 0.0, "fade_far_m": 0.0})
        self.chosen: int | None = None

    def sample(self, policy: Policy, observation: Observation, rng: np.random.Generator) -> Floats:
        """The policy's chunk (H, D), guided."""
        settings = self._settings
        tool = tool_paths(self._chain, observation.joints[None])[0][0]
        before = self._tracker.phase
        at_release = np.linalg.norm(tool - self._candidates[0, -1, -1]) < _RELEASED_WITHIN_M
        opening = observation.joints[self._gripper]
        phase = self._tracker.update(observation.stamp_ns, opening, bool(at_release))
        if phase != before:
            self.chosen = self._blocked_since_ns = self._arrived_ns = None
        if phase == Phase.DONE:
            return policy.sample(observation, rng)

        paths = self._candidates[:, phase]
        waypoint, now_ns = paths[0, -1], observation.stamp_ns
        insists = self._out_of_patience(float(np.linalg.norm(tool - waypoint)), now_ns)
        steering = Steering(
            self._chain,
            self._insistent if insists else settings,
            paths,
            tool,
            self._robot.period_s,
            self.chosen if settings.keep_candidate else None,
        )
        rows = policy.sample(observation, rng, steering)
        self.chosen = steering.chosen
        if not settings.weight:
            return rows
        # How near the chunk has come to the waypoint by each row, and the gripper's state so far.
        distances = np.linalg.norm(tool_paths(self._chain, rows)[0] - waypoint, axis=1)
        nearest, state = np.minimum.accumulate(distances), float(phase == Phase.REACH)
        if insists:
            rows[:, self._gripper] = np.where(nearest < _ARRIVED_M, 1 - state, state)
        elif settings.gripper_radius_m:
            self._gate_gripper(rows, nearest > settings.gripper_radius_m, state, now_ns)
        return rows

    def _out_of_patience(self, distance_m: float, now_ns: int) -> bool:
        """Near a waypoint the policy and the waypoint take turns, since either may be the one
        that is wrong: the policy first, then guidance with no slack, gripper included."""
        patience_s = self._settings.patience_s
        if self._arrived_ns is None and distance_m < _NEAR_M:
            self._arrived_ns = now_ns
        if self._arrived_ns is None or not patience_s:
            return False
        return (now_ns - self._arrived_ns) * 1e-9 % (patience_s + _INSIST_S) >= patience_s

    def _gate_gripper(self, rows: Floats, too_far: Mask, state: float, now_ns: int) -> None:
        """The gripper keeps its state until the chunk has come near the waypoint.

        A wrong waypoint would block it for ever, so a policy that keeps asking gets its way.
        """
        if not (too_far[0] and abs(rows[0, self._gripper] - state) > 0.5):
            self._blocked_since_ns = None
        elif self._blocked_since_ns is None:
            self._blocked_since_ns = now_ns
        elif now_ns - self._blocked_since_ns > self._settings.gripper_timeout_s * 1e9:
            return
        rows[too_far, self._gripper] = state
