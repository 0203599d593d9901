"""A policy and its guidance over one episode: the part of the planner that may run elsewhere."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Protocol

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.guidance.guidance import Guidance, PlanFollower
from ragu_core.guidance.progress import Progress
from ragu_core.guidance.steering import compile_kernels
from ragu_core.policies.interface import Observation, Policy
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import Robot
from ragu_core.settings import GuidanceSettings

Baselines = Mapping[str, type[PlanFollower]]
"""The methods that `guidance.baseline` may name."""
NO_BASELINES: Baselines = MappingProxyType({})


class Sampler(Protocol):
    """Makes the chunks of one episode after another, here or on a server."""

    @property
    def cameras(self) -> tuple[str, ...]: ...

    @property
    def needs_objects(self) -> bool: ...

    @property
    def history(self) -> int:
        """How many earlier observations the policy needs."""

    @property
    def chosen(self) -> int | None:
        """The candidate that the last chunk followed."""

    @property
    def progress(self) -> Progress | None:
        """How far guidance had got by the last chunk."""

    def start(self, seed: int) -> None: ...

    def sample(self, observation: Observation, routes: Routes | None, corrected: bool) -> Floats:
        """(H, D) joint vectors, guided along `routes` if there are any."""


class LocalSampler:
    """A policy in this process."""

    def __init__(
        self,
        robot: Robot,
        policy: Policy,
        settings: GuidanceSettings,
        period_s: float,
        baselines: Baselines = NO_BASELINES,
    ) -> None:
        if settings.baseline and settings.baseline not in baselines:
            raise InputError(f"the baseline {settings.baseline} runs only under the `ragu` command")
        self._method = baselines[settings.baseline] if settings.baseline else Guidance
        self._robot, self._policy = robot, policy
        self._settings, self._period_s = settings, period_s
        self.cameras, self.needs_objects = policy.cameras, policy.needs_objects
        self.history = policy.history
        if settings.enabled:
            compile_kernels(robot)
        self.start(seed=0)

    @property
    def chosen(self) -> int | None:
        return self._guidance.chosen if self._guidance else None

    @property
    def progress(self) -> Progress | None:
        return self._guidance.progress if self._guidance else None

    def start(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._guidance: PlanFollower | None = None

    def sample(self, observation: Observation, routes: Routes | None, corrected: bool) -> Floats:
        if not routes:
            return self._policy.sample(observation, self._rng)
        self._guidance = self._guidance or self._method(
            self._robot, self._settings, routes, self._period_s
        )
        self._guidance.follow(routes)
        return self._guidance.sample(self._policy, observation, self._rng, corrected)
