"""From an observation to a timed chunk, guided or not. It reads no clock."""

from dataclasses import replace

import numpy as np

from ragu_core.control.chunk import Chunk
from ragu_core.guidance.guidance import Guidance
from ragu_core.guidance.steering import Course, Steering
from ragu_core.policies.interface import ActionMap, Observation, Policy
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.chain import chain_of
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings


class Planner:
    def __init__(self, robot: Robot, policy: Policy, settings: Settings) -> None:
        self._robot, self._policy, self._settings = robot, policy, settings
        self.start(seed=0)

    def start(self, seed: int) -> None:
        """A new episode. With guidance on, nothing is planned until candidates arrive."""
        self._rng = np.random.default_rng(seed)
        self._guidance: Guidance | None = None
        self._planned_ns: int | None = None

    def set_candidates(self, routes: Routes) -> None:
        if self._settings.guidance.enabled:
            self._guidance = Guidance(self._robot, self._settings.guidance, routes)

    @property
    def chosen(self) -> int | None:
        """The candidate that the last chunk followed."""
        return self._guidance.chosen if self._guidance else None

    def due(self, now_ns: int, since_ns: int = 0) -> bool:
        """Whether to plan from an observation made now. A resume, at `since_ns`, plans afresh."""
        if now_ns < since_ns or (self._settings.guidance.enabled and not self._guidance):
            return False
        if self._planned_ns is None or self._planned_ns < since_ns:
            return True
        # Half a period early, so that jitter does not put a plan off by a whole camera frame.
        wait_ns = self._settings.policy.replan_s * 1e9 - self._robot.period_ns / 2
        return abs(now_ns - self._planned_ns) >= wait_ns

    def warm_up(self) -> None:
        """Compile guidance now. It takes seconds the first time, and a chunk would go stale."""
        if self._settings.guidance.enabled:
            rows = np.tile(self._robot.home, (2, 1))
            course = Course(np.zeros((1, 2, 3)), np.ones(3), tube_m=0.0)
            steering = Steering(chain_of(self._robot), self._settings.guidance, course, 1.0)
            steering(lambda chunk, _: chunk, ActionMap(rows, rows))(rows, 0.0)

    def plan(self, observation: Observation, playing: Chunk | None = None) -> Chunk:
        """The next chunk. Its first row is the observation's own joints.

        `playing` is the corrected chunk that the arm is following. Its residual is taken off the
        joints that the policy and the guidance see, or every re-plan would add it again.
        """
        robot, stamp_ns = self._robot, observation.stamp_ns
        self._planned_ns = stamp_ns
        corrected = False
        if playing:
            joints = observation.joints - playing.residual_at(stamp_ns) * ~robot.is_gripper
            observation = replace(observation, joints=joints)
            corrected = bool(playing.residual[-1, ~robot.is_gripper].any())
        if self._guidance:
            rows = self._guidance.sample(self._policy, observation, self._rng, corrected)
        else:
            rows = self._policy.sample(observation, self._rng)
        # A gripper's reading is not a command: a held object's width could read as "open".
        rows = np.vstack([np.where(robot.is_gripper, rows[0], observation.joints), rows])
        stamps_ns = stamp_ns + robot.period_ns * np.arange(len(rows))
        return Chunk(stamp_ns, stamps_ns, rows, np.zeros_like(rows))
