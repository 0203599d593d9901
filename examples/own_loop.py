"""Guide a policy in Meta-World from your own loop, and correct it in words."""

import gymnasium
import metaworld  # noqa: F401 (it registers its environments)
import numpy as np

from ragu_core.policies.own_policy import VelocityPolicy
from ragu_runtime import Runtime


def velocity(chunk, time, seen):
    """A policy that has learned one layout by heart, and never looks at the puck."""
    hand, is_open = seen.state[:3], seen.state[3] > 0.7
    gap = np.array([0.0, 0.65, 0.03] if is_open else [0.0, 0.85, 0.2]) - hand
    grip = -1 if is_open and np.linalg.norm(gap) > 0.02 else 1
    return ([*np.clip(5 * gap, -0.5, 0.5), grip] - chunk) / (1 - time)


def run(ragu, env, is_given_objects, words="", steps=500):
    observation, _ = env.reset()
    objects = {"puck": observation[4:7], "goal": observation[-3:]}
    ragu.reset("put the puck on the goal", objects if is_given_objects else None)
    for step in range(steps):
        observation, _, _, _, info = env.step(ragu.step(observation))
        if step == 0 and words:
            print(f"{words!r}: {ragu.say(words)}")
        if info["success"]:
            break
    return bool(info["success"]), observation[:3]


def make_env(seed=0):
    options = {"env_name": "pick-place-v3", "seed": seed, "disable_env_checker": True}
    return gymnasium.make("Meta-World/goal_observable", **options)


if __name__ == "__main__":
    ragu, env = Runtime(VelocityPolicy(velocity, "metaworld", rows=32)), make_env()
    print("success alone:", run(ragu, env, False)[0], f"({ragu.problem})")
    print("success with ragu:", run(ragu, env, True)[0])
    _, hand = run(ragu, env, True, steps=60)
    _, corrected = run(ragu, env, True, "too left", steps=60)
    print("the hand moved by", np.round(100 * (corrected - hand), 1), "cm")
