"""A policy of your own: a function that gives actions, or the velocity field of a flow."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.actions.space import ActionSpace, load_space
from ragu_core.policies.interface import ActionMap, Guide, Observation, guided_flow, integrate
from ragu_core.robot.description import Robot, load_robot


class _OwnPolicy:
    needs_objects = False

    def __init__(
        self,
        space: ActionSpace | str,
        robot: Robot | str | None,
        cameras: Sequence[str],
        history: int,
    ) -> None:
        self.codec = ActionCodec(
            load_space(space) if isinstance(space, str) else space,
            load_robot(robot) if isinstance(robot, str) else robot,
        )
        self.cameras, self.history = tuple(cameras), history

    def _with_states(self, observation: Observation) -> Observation:
        earlier = observation.earlier(self.history)
        history = tuple(replace(seen, state=self.codec.state(seen)) for seen in earlier)
        return replace(observation, state=self.codec.state(observation), history=history)


class FunctionPolicy(_OwnPolicy):
    """`act(observation)` gives one action (W,) or a chunk (H, W). Guidance corrects its output.

    `observation.state` is the policy's own state vector. `space` is a preset, a YAML file or an
    ActionSpace, and one of tool poses needs no `robot`.
    """

    def __init__(
        self,
        act: Callable[[Observation], ArrayLike],
        space: ActionSpace | str,
        robot: Robot | str | None = None,
        *,
        cameras: Sequence[str] = (),
        history: int = 0,
    ) -> None:
        super().__init__(space, robot, cameras, history)
        self._act = act

    def sample(
        self, observation: Observation, rng: np.random.Generator, guide: Guide | None = None
    ) -> Floats:
        actions = np.atleast_2d(np.asarray(self._act(self._with_states(observation)), float))
        return self.codec.joints(actions, observation.joints, guide)


class VelocityPolicy(_OwnPolicy):
    """`velocity(chunk, time, observation)` is a flow from noise, at time 0, to actions at time 1.

    The chunk is (`rows`, W), and the actions are `mean + deviation * chunk`. Guidance steers each
    of the `steps`. The other arguments are FunctionPolicy's.
    """

    def __init__(
        self,
        velocity: Callable[[Floats, float, Observation], ArrayLike],
        space: ActionSpace | str,
        robot: Robot | str | None = None,
        *,
        rows: int = 16,
        steps: int = 10,
        mean: ArrayLike = 0.0,
        deviation: ArrayLike = 1.0,
        cameras: Sequence[str] = (),
        history: int = 0,
    ) -> None:
        super().__init__(space, robot, cameras, history)
        self._velocity, self._steps = velocity, steps
        zeros = np.zeros((rows, self.codec.action_columns.width))
        self._to_actions = ActionMap(zeros + np.asarray(mean), zeros + np.asarray(deviation))

    def sample(
        self, observation: Observation, rng: np.random.Generator, guide: Guide | None = None
    ) -> Floats:
        seen, to_actions = self._with_states(observation), self._to_actions

        def own(chunk: Floats, time: float) -> Floats:
            velocity = np.asarray(self._velocity(chunk, time, seen), float)
            if velocity.shape != chunk.shape or not np.isfinite(velocity).all():
                raise InputError(
                    f"the velocity must be finite and of the chunk's shape {chunk.shape}; it has "
                    f"shape {velocity.shape}"
                )
            return velocity

        flow = guided_flow(own, self.codec.hook(guide, to_actions, seen.joints)) if guide else own
        chunk = integrate(flow, rng.standard_normal(to_actions.scale.shape), self._steps)
        return self.codec.joints(to_actions.joints(chunk), seen.joints)
