"""A Gymnasium environment with a guided policy inside it."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from orpa_core.language import MAX_CHARACTERS
from ragu_core.errors import InputError
from ragu_runtime.inputs import Objects
from ragu_runtime.runtime import Runtime


class GuidedEnv(gymnasium.Wrapper):
    """The runtime drives the environment, so this one's action is the operator's words, or "".

    `observe` turns the environment's observation into what `Runtime.step` takes, and `locate`
    finds the task's objects in the first one. Each `info["ragu"]` has the `action` that was
    taken, the `reply` to any words, the `episode` and any `problem`.
    """

    def __init__(
        self,
        env: gymnasium.Env,
        runtime: Runtime,
        task: str,
        *,
        observe: Callable[[Any], Any] = lambda observation: observation,
        locate: Callable[[Any], Objects] | None = None,
    ) -> None:
        super().__init__(env)
        self.runtime, self.task, self._observe, self._locate = runtime, task, observe, locate
        printable = "".join(map(chr, range(32, 127)))
        self.action_space = gymnasium.spaces.Text(MAX_CHARACTERS, min_length=0, charset=printable)
        self._observation: Any = None

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict]:
        self._observation, info = self.env.reset(seed=seed, options=options)
        objects = self._locate(self._observation) if self._locate else None
        self.runtime.reset(self.task, objects, seed or 0)
        return self._observation, info

    def step(self, action: str = "") -> tuple[Any, Any, bool, bool, dict]:
        runtime, space = self.runtime, self.env.action_space
        if not isinstance(action, str):
            raise InputError(f"a guided environment's action is words, not {type(action).__name__}")
        taken = runtime.step(self._observe(self._observation), action)
        if isinstance(space, gymnasium.spaces.Box):
            taken = np.clip(taken, space.low, space.high).astype(space.dtype)
        self._observation, reward, terminated, truncated, info = self.env.step(taken)
        ours = {"action": taken, "reply": runtime.reply, "episode": runtime.episode}
        info = {**info, "ragu": ours | {"problem": runtime.problem}}
        return self._observation, reward, terminated, truncated, info
