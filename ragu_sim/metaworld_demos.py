"""Demonstrations by Meta-World's scripted Sawyer experts."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ragu_core.demos.recording import Recording, Track
from ragu_core.errors import unknown

# Meta-World has no instructions; these are ours.
_INSTRUCTIONS = {
    "bin-picking-v3": "move the cube from one bin to the other",
    "pick-place-v3": "pick up the puck and place it at the goal",
    "pick-place-wall-v3": "pick up the puck and place it behind the wall",
    "shelf-place-v3": "put the block on the shelf",
    "drawer-open-v3": "open the drawer",
    "drawer-close-v3": "close the drawer",
    "door-close-v3": "close the door",
}
_MAX_STEPS = 500


def metaworld_recordings(task: str, episodes: int) -> Iterator[Recording]:
    """Episode i is the same on every run."""
    name = task if task.endswith("-v3") else f"{task}-v3"
    if name not in _INSTRUCTIONS:
        raise unknown("Meta-World task", task, _INSTRUCTIONS)
    # Imported late: it takes seconds, and a cached pool does not need it.
    from metaworld.env_dict import ALL_V3_ENVIRONMENTS_GOAL_OBSERVABLE
    from metaworld.policies import ENV_POLICY_MAP

    env = ALL_V3_ENVIRONMENTS_GOAL_OBSERVABLE[f"{name}-goal-observable"](seed=0)
    env._freeze_rand_vec, env.seeded_rand_vec = False, True
    for episode in range(episodes):
        run = partial(_run, env, ENV_POLICY_MAP[name](), episode)
        yield Recording(episode, _INSTRUCTIONS[name], run)


def _run(env: Any, expert: Any, seed: int) -> list[Track]:
    env.seed(seed)
    observation, _ = env.reset()
    opening: list[float] = []
    fingertips, succeeded = [], False
    with warnings.catch_warnings():
        # The experts ask for more than the action range by design, and warn each time.
        warnings.simplefilter("ignore", UserWarning)
        while not succeeded and len(opening) < _MAX_STEPS:
            observation, _, _, _, info = env.step(expert.get_action(observation.copy()))
            fingertips.append(env.tcp_center)
            opening.append(observation[3])
            succeeded = bool(info["success"])
    return [Track(np.array(fingertips), np.array(opening), succeeded)]
