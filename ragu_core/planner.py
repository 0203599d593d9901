"""From an observation to a timed chunk, guided or not. It reads no clock."""

from dataclasses import replace

import numpy as np

from ragu_core.control.chunk import Chunk
from ragu_core.policies.interface import Observation
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import Robot
from ragu_core.sampler import LocalSampler, Sampler
from ragu_core.serving.client import RemoteSampler
from ragu_core.settings import Settings


class Planner:
    def __init__(self, robot: Robot, settings: Settings, sampler: Sampler | None = None) -> None:
        """With no `sampler`, the one that the settings name."""
        self._robot, self._settings = robot, settings
        self._row_ns = round(1e9 * settings.policy.period_s(robot.period_s))
        self.sampler = sampler or _sampler_for(robot, settings)
        self.start(seed=0)

    def start(self, seed: int) -> None:
        """A new episode. With guidance on, nothing is planned until candidates arrive."""
        self.sampler.start(seed)
        self._routes: Routes | None = None
        self._planned_ns: int | None = None
        self._earlier: list[Chunk] = []

    def set_candidates(self, routes: Routes) -> None:
        if self._settings.guidance.enabled:
            self._routes = routes

    def due(self, now_ns: int, since_ns: int = 0) -> bool:
        """Whether to plan from an observation made now. A resume, at `since_ns`, plans afresh."""
        if now_ns < since_ns or (self._settings.guidance.enabled and not self._routes):
            return False
        if self._planned_ns is None or self._planned_ns < since_ns:
            self._earlier.clear()
            return True
        # Half a period early, so that jitter does not put a plan off by a whole camera frame.
        wait_ns = self._settings.policy.replan_s * 1e9 - self._robot.period_ns / 2
        return abs(now_ns - self._planned_ns) >= wait_ns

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
        rows = self.sampler.sample(observation, self._routes, corrected)
        # A gripper's reading is not a command: a held object's width could read as "open".
        rows = np.vstack([np.where(robot.is_gripper, rows[0], observation.joints), rows])
        stamps_ns = stamp_ns + self._row_ns * np.arange(len(rows))
        chunk = Chunk(stamp_ns, stamps_ns, rows, np.zeros_like(rows))
        return self._ensembled(chunk) if self._settings.policy.ensemble else chunk

    def _ensembled(self, chunk: Chunk) -> Chunk:
        """ACT's temporal ensembling: each row is the weighted mean of every chunk that covers it,
        with the i-th oldest weighted by exp(-decay * i)."""
        stamps_ns = chunk.stamps_ns
        self._earlier = [*(c for c in self._earlier if c.stamps_ns[-1] >= stamps_ns[0]), chunk]
        covers = np.array([stamps_ns <= each.stamps_ns[-1] for each in self._earlier])
        weights = covers * np.exp(-self._settings.policy.ensemble_decay * (covers.cumsum(0) - 1))
        rows = np.array([each.nominal_at(stamps_ns) for each in self._earlier])
        return replace(chunk, nominal=np.einsum("ch,chd->hd", weights / weights.sum(0), rows))


def _sampler_for(robot: Robot, settings: Settings) -> Sampler:
    if settings.policy.server:
        return RemoteSampler(robot, settings)
    from ragu_core.policies.loading import load_policy  # a client needs no torch

    period_s = settings.policy.period_s(robot.period_s)
    return LocalSampler(robot, load_policy(settings.policy, robot), settings.guidance, period_s)
