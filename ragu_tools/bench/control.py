"""One ALOHA control tick, with every limit and guard, while both arms move."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from ragu_core.control.chunk import Chunk
from ragu_core.control.controller import Controller
from ragu_core.robot.description import load_robot
from ragu_core.settings import ControlSettings
from ragu_tools.bench.timing import SIZES, Benchmark, within

_ROWS, _TICKS_A_CHUNK = 100, 50
TICK_BUDGET_MS = 0.5


def _ticking(rows: int) -> Callable[[], None]:
    robot = load_robot("aloha")
    controller, ticks, joints = (
        Controller(robot, ControlSettings()),
        itertools.count(),
        [robot.home],
    )
    controller.run(0)

    def tick() -> None:
        now_ns = (number := next(ticks)) * robot.period_ns
        controller.set_joints(now_ns, joints[0])
        if number % _TICKS_A_CHUNK == 0:
            stamps_ns = now_ns + robot.period_ns * np.arange(rows)
            path = robot.home + 0.2 * np.sin(2e-9 * stamps_ns)[:, None] * ~robot.is_gripper
            controller.set_chunk(Chunk(now_ns, stamps_ns, path, np.zeros_like(path)), now_ns)
        command = controller.tick(now_ns)
        assert command is not None and not controller.holding
        joints[0] = command

    return tick


def run() -> Iterator[Benchmark]:
    for ending, times in SIZES:
        yield within(f"control{ending}", _ticking(times * _ROWS), "a tick's budget", TICK_BUDGET_MS)
