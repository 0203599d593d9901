"""Demonstrations by Meta-World's scripted Sawyer experts.

As a program, it writes one pool (given TASKS and FILE), or makes those of config/pools again.
"""

import sys
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ragu_core.demos.categories import Category
from ragu_core.demos.named_pools import METAWORLD
from ragu_core.demos.pool import DEFAULT_DEMOS, Pool, build_pool
from ragu_core.demos.recording import Recording, Track
from ragu_core.errors import RaguError, not_installed, unknown
from ragu_core.files import shipped
from ragu_core.tasks.skills import categories

# Meta-World has no instructions; these are ours.
_INSTRUCTIONS = {
    "bin-picking-v3": "move the cube from one bin to the other",
    "pick-place-v3": "pick up the puck and place it at the goal",
    "pick-place-wall-v3": "pick up the puck and place it behind the wall",
    "shelf-place-v3": "put the block on the shelf",
    "basketball-v3": "put the ball in the basket",
    "assembly-v3": "put the ring on the peg",
    "sweep-into-v3": "wipe the puck into the hole",
    "drawer-open-v3": "open the drawer",
    "drawer-close-v3": "close the drawer",
    "door-close-v3": "close the door",
    "push-v3": "push the puck to the goal",
}
_MAX_STEPS = 500


def simulated_pool(tasks: str) -> Pool:
    """A pool made by running Meta-World's experts on the tasks `a,b,...`."""
    recordings = metaworld_recordings(tasks, episodes=2 * DEFAULT_DEMOS)
    try:
        return build_pool(recordings, _category(tasks), METAWORLD + tasks)
    except ModuleNotFoundError as error:
        raise not_installed(error) from error


def _category(tasks: str) -> Category:
    """The one that the first of `a,b,...` belongs to."""
    instruction = _INSTRUCTIONS[_task_names(tasks)[0]]
    return next(category for category in categories().values() if not category.rejects(instruction))


def metaworld_recordings(tasks: str, episodes: int) -> Iterator[Recording]:
    """From each of `a,b,...` in turn. Episode i is the same on every run."""
    names = _task_names(tasks)
    # Imported late: it takes seconds, and a robot's computer need not have it.
    from metaworld.env_dict import ALL_V3_ENVIRONMENTS_GOAL_OBSERVABLE
    from metaworld.policies import ENV_POLICY_MAP

    envs = {n: ALL_V3_ENVIRONMENTS_GOAL_OBSERVABLE[f"{n}-goal-observable"](seed=0) for n in names}
    for env in envs.values():
        env._freeze_rand_vec, env.seeded_rand_vec = False, True
    for episode in range(episodes):
        name = names[episode % len(names)]
        run = partial(_run, envs[name], ENV_POLICY_MAP[name](), episode)
        yield Recording(episode, _INSTRUCTIONS[name], run)


def _task_names(tasks: str) -> list[str]:
    """Meta-World's own name for each of `a,b,...`."""
    names = [f"{task.strip().removesuffix('-v3')}-v3" for task in tasks.split(",")]
    for name in names:
        if name not in _INSTRUCTIONS:
            raise unknown("Meta-World task", name, _INSTRUCTIONS)
    return names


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


def main(arguments: list[str]) -> None:
    if arguments:
        tasks, file = arguments
        simulated_pool(tasks).save(Path(file))
        return
    for path in sorted(shipped("config", "pools").glob("*.pool")):
        simulated_pool(Pool.load(path).index.source.removeprefix(METAWORLD)).save(path)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except RaguError as error:
        sys.exit(str(error))
