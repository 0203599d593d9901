"""`ragu train policy`: a flow policy for any robot, or ACT for ALOHA, from scripted demos."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ragu_core.errors import InputError, RaguError, unknown
from ragu_core.files import replacing
from ragu_tools.cli.options import add_training, between
from ragu_tools.cli.report import Report

if TYPE_CHECKING:
    from ragu_core.robot.description import Robot

_WEIGHTS_BYTES = 4 * 2**20
_FRANKA_TASKS = [
    f"franka/{name}"
    for name in ("banana-in-bowl", "shelf-to-plate", "open-drawer", "close-microwave", "wipe-table")
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenes", metavar="TASK", nargs="*", default=_FRANKA_TASKS)
    parser.add_argument("--kind", choices=("flow", "act"), help="default: act for ALOHA, else flow")
    for name, default, low, high in (
        ("--rows", 16, 2, 200),
        ("--denoising-steps", 10, 1, 100),
        ("--width", 384, 64, 1024),
        ("--batch", 256, 2, 16384),
    ):
        words = f"flow only; default: {default}"
        parser.add_argument(name, type=between(low, high), default=default, metavar="N", help=words)
    parser.add_argument("--cameras", metavar="A,B", help="flow only; default: all of the task's")
    parser.add_argument("--no-joint-noise", action="store_true", help="ACT only")
    add_training(parser)


def run(arguments: argparse.Namespace) -> Report:
    from ragu_core.robot.description import load_robot
    from ragu_sim.configuration import configure

    robots = {configure({"sim.scene": scene}).robot for scene in arguments.scenes}
    if len(robots) > 1:
        raise InputError(f"one policy drives one robot, and these are {', '.join(sorted(robots))}")
    robot = robots.pop()
    if (arguments.kind or ("act" if robot == "aloha" else "flow")) == "flow":
        frames = _flow(arguments, load_robot(robot))
    elif robot == "aloha" and len(arguments.scenes) == 1:
        frames = _act(arguments)
    else:
        raise InputError("ACT is trained on one ALOHA task; use --kind flow")
    return Report({"frames": frames, "output": str(arguments.output)}, f"wrote {arguments.output}")


def _flow(arguments: argparse.Namespace, robot: "Robot") -> int:
    from ragu_core.policies.flow_network import FlowShape, words_of
    from ragu_core.settings.declaring import listed
    from ragu_sim.policies.flow_training import join_frames, train_flow_policy
    from ragu_sim.policies.pushed_frames import in_turn
    from ragu_sim.tasks.catalogue import TASKS
    from ragu_tools.eval.workers import map_seeds

    tasks = [TASKS[scene] for scene in arguments.scenes]
    wordings = " ".join(wording for task in tasks for wording in task.wordings)
    cameras = tuple(listed(arguments.cameras or "")) or tasks[0].cameras
    for camera in set(cameras) - set(tasks[0].cameras):
        raise unknown("camera", camera, tasks[0].cameras)
    shape = FlowShape(
        robot=robot.name,
        joint_names=robot.joint_names,
        cameras=cameras,
        wrist_cameras=tuple(name for name in tasks[0].wrist_cameras if name in cameras),
        words=tuple(sorted(words_of(wordings))),
        period_s=robot.period_s,
        rows=arguments.rows,
        steps=arguments.denoising_steps,
        width=arguments.width,
    )
    with replacing(arguments.output, _WEIGHTS_BYTES) as scratch:
        worker = partial(in_turn, arguments.scenes, shape)
        frames = join_frames(map_seeds(worker, _seeds(arguments, 5000), "demonstrating"))
        training = arguments.steps or 6000, arguments.seed, arguments.batch
        train_flow_policy(frames, shape, robot.is_gripper, *training).save(scratch)
    return len(frames.joints)


def _act(arguments: argparse.Namespace) -> int:
    from ragu_sim.policies.demonstrations import demonstrate
    from ragu_sim.tasks.catalogue import on_task
    from ragu_tools.eval.workers import map_seeds

    folder: Path = arguments.output
    if folder.exists():
        raise InputError(f"{folder} exists; an ACT checkpoint is a folder, so name a new one")
    with replacing(folder, _WEIGHTS_BYTES) as scratch:
        scratch.unlink()
        scratch.mkdir()
        worker = partial(on_task, arguments.scenes[0], demonstrate)
        demos = list(filter(None, map_seeds(worker, _seeds(arguments, 300), "demonstrating")))
        if not demos:
            raise RaguError("the expert succeeded in no episode")

        from ragu_sim.policies.act_training import train_act

        train_act(
            np.array([demo.joints for demo in demos]),
            np.array([demo.commands for demo in demos]),
            np.array([demo.objects for demo in demos]),
            scratch,
            steps=arguments.steps or 6000,
            seed=arguments.seed,
            joint_noise_rad=0.0 if arguments.no_joint_noise else 0.01,
        )
    return sum(len(demo.joints) for demo in demos)


def _seeds(arguments: argparse.Namespace, usual: int) -> range:
    episodes = arguments.episodes or usual
    return range(arguments.seed * episodes, (arguments.seed + 1) * episodes)
