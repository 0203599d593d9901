"""Correcting one ALOHA chunk of 100 rows, against solving each row's IK with Pinocchio."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from orpa_core.correction.corrector import Corrector
from orpa_core.correction.loading import load_corrector
from orpa_core.language import understand
from orpa_core.learning.learned import LearnedEstimator, shape_for
from orpa_core.learning.network import ResidualNetwork
from ragu_core.arrays import Floats
from ragu_core.control.chunk import Chunk
from ragu_core.policies.interface import Observation
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics
from ragu_sim.configuration import configure
from ragu_tools.bench.timing import SIZES, Benchmark, race

_ROWS = 100


def run() -> Iterator[Benchmark]:
    for ending, times in SIZES:
        yield from _at_size(ending, times * _ROWS)


def _at_size(ending: str, count: int) -> Iterator[Benchmark]:
    settings, robot = configure({"robot": "aloha"}).feedback, load_robot("aloha")
    kinematics, feedback = Kinematics(robot), understand("right arm too high")
    rows = robot.home + np.linspace(0, 0.4, count)[:, None] * ~robot.is_gripper
    chunk = Chunk(0, robot.period_ns * np.arange(count), rows, np.zeros_like(rows))
    # The bundled network's own shape less its image encoder; the weights do not affect the time.
    blind = LearnedEstimator(ResidualNetwork(shape_for(robot, cameras=())), robot)
    seeing = load_corrector(settings, robot)
    seen = Observation(0, robot.home, {}, "")
    images = {camera: np.zeros((128, 128, 3), np.uint8) for camera in seeing.cameras}

    def correct(corrector: Corrector, observation: Observation) -> Floats:
        corrector.start()
        corrector.set_chunk(chunk)
        corrector.hear(feedback, 0, observation)
        return (corrector.corrected() or chunk).residual

    def row_by_row() -> list[Floats]:
        goals = [kinematics.base_from_tool(row, 1) for row in rows]
        for goal in goals:
            goal[2, 3] -= settings.step_m
        return [
            kinematics.reach(row, goal, 1, steps=2) for row, goal in zip(rows, goals, strict=True)
        ]

    without = Corrector(robot, settings, blind)
    *ours_ms, peer_ms = race(
        lambda: correct(without, seen),
        lambda: correct(seeing, replace(seen, images=images)),
        row_by_row,
    )
    for name, time_ms in zip(("residual", "residual-with-image"), ours_ms, strict=True):
        yield Benchmark(name + ending, time_ms, "IK rule, row by row in Pinocchio", peer_ms)
