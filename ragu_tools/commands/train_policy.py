"""`ragu train policy`: a flow policy for the Franka, or ACT for ALOHA, from scripted demos."""

import argparse
import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from ragu_core.configuration import configure
from ragu_core.errors import InputError, RaguError
from ragu_core.files import replacing
from ragu_core.policies.flow_network import FlowShape
from ragu_core.policies.flow_training import join_frames, train_flow_policy
from ragu_core.robot.description import load_robot
from ragu_sim.demonstrations import demonstrate
from ragu_sim.pushed_frames import pushed_frames
from ragu_sim.tasks.catalogue import TASKS, on_task
from ragu_tools.report import Report
from ragu_tools.workers import map_seeds


def run(arguments: argparse.Namespace) -> Report:
    train = _act if configure({"sim.scene": arguments.scene}).robot == "aloha" else _flow
    frames = train(arguments)
    return Report({"frames": frames, "output": str(arguments.output)}, f"wrote {arguments.output}")


def _flow(arguments: argparse.Namespace) -> int:
    robot = load_robot("franka")
    shape = FlowShape(
        robot=robot.name,
        joint_names=robot.joint_names,
        cameras=TASKS[arguments.scene].cameras,
        period_s=robot.period_s,
    )
    with replacing(arguments.output) as scratch:
        worker = partial(on_task, arguments.scene, partial(pushed_frames, shape=shape))
        frames = join_frames(map_seeds(worker, _seeds(arguments, 5000), "demonstrating"))
        steps = arguments.steps or 6000
        train_flow_policy(frames, shape, robot.is_gripper, steps, arguments.seed).save(scratch)
    return len(frames.joints)


def _act(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.output
    if folder.exists():
        raise InputError(f"{folder} exists; an ACT checkpoint is a folder, so name a new one")
    with replacing(folder) as placeholder, tempfile.TemporaryDirectory() as scratch:
        worker = partial(on_task, arguments.scene, demonstrate)
        demos = list(filter(None, map_seeds(worker, _seeds(arguments, 300), "demonstrating")))
        if not demos:
            raise RaguError("the expert succeeded in no episode")

        from ragu_core.policies.act_training import train_act

        train_act(
            np.array([demo.joints for demo in demos]),
            np.array([demo.commands for demo in demos]),
            np.array([demo.objects for demo in demos]),
            Path(scratch),
            steps=arguments.steps or 6000,
            seed=arguments.seed,
            joint_noise_rad=0.0 if arguments.no_joint_noise else 0.01,
        )
        placeholder.unlink()
        shutil.copytree(scratch, placeholder)
        placeholder.chmod(0o755)
    return sum(len(demo.joints) for demo in demos)


def _seeds(arguments: argparse.Namespace, usual: int) -> range:
    episodes = arguments.episodes or usual
    return range(arguments.seed * episodes, (arguments.seed + 1) * episodes)
