"""From an observation to a timed chunk, guided or not. It reads no clock."""

from dataclasses import replace

import numpy as np

from ragu_core.control.chunk import Chunk
from ragu_core.policies.interface import Observation
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import Robot
from ragu_core.sampler import NO_BASELINES, Baselines, LocalSampler, Sampler
from ragu_core.serving.client import RemoteSampler
from ragu_core.settings import Settings

# A chunk plays until the next one arrives, two inferences after its own observation.
_INFERENCES_COVERED = 2.4


class Planner:
    """Decides when to ask the policy for a chunk, and gives the chunk's rows their times."""

    def __init__(self, robot: Robot, settings: Settings, sampler: Sampler | None = None) -> None:
        """With no `sampler`, the one that the settings name."""
        self._robot, self._settings = robot, settings
        self._row_ns = round(1e9 * settings.policy.period_s(robot.period_s))
        self.sampler = sampler or sampler_for(robot, settings)
        self.start(seed=0)

    def start(self, seed: int) -> None:
        """A new episode. With guidance on, nothing is planned until candidates arrive."""
        self.sampler.start(seed)
        self._routes: Routes | None = None
        self._planned_ns: int | None = None
        self._lasts_ns = 0
        self._earlier: list[Chunk] = []
        self._resumed = False

    def set_candidates(self, routes: Routes) -> None:
        if self._settings.guidance.enabled:
            self._routes = routes

    def due(self, now_ns: int, since_ns: int = 0) -> bool:
        """Whether to plan from an observation made now. A resume, at `since_ns`, plans afresh."""
        if now_ns < since_ns or (self._settings.guidance.enabled and not self._routes):
            return False
        if self._planned_ns is None or self._planned_ns < since_ns:
            self._earlier.clear()
            self._resumed = self._planned_ns is not None
            return True
        # Half a period early, so that jitter does not put a plan off by a whole camera frame.
        wait_ns = min(self._settings.policy.replan_s * 1e9, self._lasts_ns)
        wait_ns -= self._robot.period_ns / 2
        return abs(now_ns - self._planned_ns) >= wait_ns

    def plan(self, observation: Observation, playing: Chunk | None = None) -> Chunk:
        """The next chunk. Its first row is the observation's own joints.

        `playing` is the corrected chunk that the arm is following. Its residual is taken off the
        joints that the policy and the guidance see, or every re-plan would add it again.
        """
        robot, stamp_ns = self._robot, observation.stamp_ns
        previous_ns, self._planned_ns = self._planned_ns, stamp_ns
        interrupted, self._resumed, corrected = self._resumed, False, False
        if playing:
            residual = playing.residual_at(stamp_ns) * ~robot.is_gripper
            history = tuple(
                replace(each, joints=each.joints - residual) for each in observation.history
            )
            joints = observation.joints - residual
            observation = replace(observation, joints=joints, correction=residual, history=history)
            corrected = bool(playing.residual[-1, ~robot.is_gripper].any())
            interrupted |= playing.paused_until_ns > (previous_ns or stamp_ns)
        observation = replace(observation, interrupted=interrupted)
        rows = self.sampler.sample(observation, self._routes, corrected)
        inference_ns = 0 if previous_ns is None or interrupted else stamp_ns - previous_ns
        row_ns = self._paced(len(rows), inference_ns)
        self._lasts_ns = len(rows) * row_ns
        # A gripper's reading is not a command: a held object's width could read as "open".
        rows = np.vstack([np.where(robot.is_gripper, rows[0], observation.joints), rows])
        stamps_ns = stamp_ns + row_ns * np.arange(len(rows))
        chunk = Chunk(stamp_ns, stamps_ns, rows, np.zeros_like(rows))
        return self._ensembled(chunk) if self._settings.policy.ensemble else chunk

    def _paced(self, rows: int, inference_ns: int) -> int:
        """The time between rows. A policy that is too slow to keep up has its chunks played more
        slowly, which is better than a stop and a start at each one."""
        on_time_ns = self._settings.policy.replan_s * 1e9 + 2 * self._robot.period_ns
        if not on_time_ns < inference_ns <= self._settings.control.chunk_timeout_s * 1e9:
            return self._row_ns
        return max(self._row_ns, round(_INFERENCES_COVERED * inference_ns / rows))

    def _ensembled(self, chunk: Chunk) -> Chunk:
        """ACT's temporal ensembling: each row is the weighted mean of every chunk that covers it,
        with the i-th oldest weighted by exp(-decay * i)."""
        stamps_ns = chunk.stamps_ns
        self._earlier = [*(c for c in self._earlier if c.stamps_ns[-1] >= stamps_ns[0]), chunk]
        covers = np.array([stamps_ns <= each.stamps_ns[-1] for each in self._earlier])
        weights = covers * np.exp(-self._settings.policy.ensemble_decay * (covers.cumsum(0) - 1))
        rows = np.array([each.nominal_at(stamps_ns) for each in self._earlier])
        return replace(chunk, nominal=np.einsum("ch,chd->hd", weights / weights.sum(0), rows))


def sampler_for(robot: Robot, settings: Settings, baselines: Baselines = NO_BASELINES) -> Sampler:
    """The policy that the settings name, here or on a server."""
    if settings.hardware:
        settings.policy.require_actions()
    if settings.policy.server:
        return RemoteSampler(robot, settings)
    from ragu_core.policies.loading import load_policy  # a client needs no torch

    period_s = settings.policy.period_s(robot.period_s)
    return LocalSampler(
        robot, load_policy(settings.policy, robot), settings.guidance, period_s, baselines
    )
