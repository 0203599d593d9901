"""A policy and its guidance over one episode: the part of the planner that may run elsewhere."""

from typing import Protocol

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.guidance.guidance import Guidance
from ragu_core.guidance.steering import compile_kernels
from ragu_core.policies.interface import Observation, Policy
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import Robot
from ragu_core.settings import GuidanceSettings


class Sampler(Protocol):
    @property
    def cameras(self) -> tuple[str, ...]: ...

    @property
    def needs_objects(self) -> bool: ...

    @property
    def chosen(self) -> int | None:
        """The candidate that the last chunk followed."""

    def start(self, seed: int) -> None: ...

    def sample(self, observation: Observation, routes: Routes | None, corrected: bool) -> Floats:
        """(H, D) joint vectors, guided along `routes` if there are any."""


class LocalSampler:
    def __init__(
        self, robot: Robot, policy: Policy, settings: GuidanceSettings, period_s: float
    ) -> None:
        if settings.enabled and not policy.denoises:
            raise InputError("this policy does not denoise, so set guidance.enabled to false")
        self._robot, self._policy, self._settings, self._period_s = (
            robot,
            policy,
            settings,
            period_s,
        )
        self.cameras, self.needs_objects = policy.cameras, policy.needs_objects
        if settings.enabled:
            compile_kernels(robot)
        self.start(seed=0)

    @property
    def chosen(self) -> int | None:
        return self._guidance.chosen if self._guidance else None

    def start(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._guidance: Guidance | None = None

    def sample(self, observation: Observation, routes: Routes | None, corrected: bool) -> Floats:
        if not routes:
            return self._policy.sample(observation, self._rng)
        self._guidance = self._guidance or Guidance(
            self._robot, self._settings, routes, self._period_s
        )
        self._guidance.follow(routes)
        return self._guidance.sample(self._policy, observation, self._rng, corrected)
