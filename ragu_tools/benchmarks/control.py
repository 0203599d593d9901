"""One ALOHA control tick. It has no peer, so it stands beside the time that it may take."""

from collections.abc import Iterator

import numpy as np

from ragu_core.control.chunk import Chunk
from ragu_core.control.controller import Controller
from ragu_core.robot.description import load_robot
from ragu_core.settings import ControlSettings
from ragu_tools.benchmarks.timing import Benchmark, race


def run() -> Iterator[Benchmark]:
    robot = load_robot("aloha")
    rows = robot.home + np.linspace(0, 0.4, 101)[:, None] * ~robot.is_gripper
    controller = Controller(robot, ControlSettings())
    controller.run(0)
    controller.set_joints(0, robot.home)
    controller.set_chunk(Chunk(0, robot.period_ns * np.arange(101), rows, np.zeros_like(rows)), 0)
    (ours_ms,) = race(lambda: controller.tick(5 * robot.period_ns))
    yield Benchmark("control", ours_ms, "the period at 50 Hz", 1000 * robot.period_s)
