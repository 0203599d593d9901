"""`ragu train policy`: scripted demonstrations in, a weights file out."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from ragu_core.files import replacing
from ragu_core.policies.flow_network import FlowShape
from ragu_core.policies.flow_training import Frames, join_frames, train_flow_policy
from ragu_core.robot.description import load_robot
from ragu_sim.demonstrations import demonstrate
from ragu_sim.tasks.banana_in_bowl import BananaInBowl
from ragu_tools.report import Report
from ragu_tools.workers import map_seeds


def run(arguments: argparse.Namespace) -> Report:
    output, seed = arguments.output, arguments.seed
    episodes, steps = arguments.episodes or 5000, arguments.steps or 6000
    robot = load_robot("franka")
    shape = FlowShape(
        robot=robot.name,
        joint_names=robot.joint_names,
        cameras=BananaInBowl.cameras,
        period_s=robot.period_s,
    )
    with replacing(output) as scratch:
        seeds = range(seed * episodes, (seed + 1) * episodes)
        frames = join_frames(map_seeds(partial(_demonstrator, shape), seeds, "demonstrating"))
        train_flow_policy(frames, shape, robot.is_gripper, steps, seed).save(scratch)
    return Report({"frames": len(frames.joints), "output": str(output)}, f"wrote {output}")


@contextmanager
def _demonstrator(shape: FlowShape) -> Iterator[Callable[[int], Frames]]:
    task = BananaInBowl()
    with task.world:
        yield partial(demonstrate, task, shape)
