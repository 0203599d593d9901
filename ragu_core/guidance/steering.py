"""Guiding the sampling of one chunk: select at the first denoising step, steer at every one."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.compiling import plain
from ragu_core.guidance.descent import descent
from ragu_core.guidance.matching import gradient_norms, match
from ragu_core.policies.interface import ActionMap, Velocity
from ragu_core.robot.chain import Chain, chain_of, tool_path
from ragu_core.robot.description import Robot
from ragu_core.settings import GuidanceSettings

_TURN_RAD_S = 1.3


@dataclass(frozen=True)
class Course:
    """Where one chunk should go."""

    paths: Floats
    """(K, P, 3) candidates in the base frame."""
    tool_m: Floats
    """(3,) where the tool is now."""
    tube_m: float
    dwell_s: float = 0.0
    """How long to stay before setting off."""
    heading_rad: float = math.nan
    """The tool's heading now. NaN leaves it to the policy."""
    turn_rad: float = 0.0
    """How far it has to turn."""

    def headings(self, rows: int, period_s: float) -> Floats:
        """(rows,)."""
        most_rad = _TURN_RAD_S * period_s * np.arange(1, rows + 1)
        return self.heading_rad + np.clip(self.turn_rad, -most_rad, most_rad)

    def targets(self, rows: int, period_s: float, speed_m_s: float) -> Floats:
        """(K, rows, 3)."""
        ahead_m = speed_m_s * np.maximum(period_s * np.arange(1, rows + 1) - self.dwell_s, 0.0)
        return match(plain(self.paths), plain(self.tool_m), ahead_m)


@dataclass
class Steering:
    """A Guide along one candidate of a course."""

    chain: Chain
    settings: GuidanceSettings
    course: Course
    period_s: float
    chosen: int | None = None
    """The index of the candidate followed. If it is None, the first step selects it."""
    trusts: Callable[[Floats, Floats], bool] | None = None
    """Asked at the first step, of the policy's own plan: its fingertips (H, 3) and joints (H, D).
    If it says yes, the chunk is not steered."""
    trusted: bool = False

    def __call__(self, velocity: Velocity, action_map: ActionMap) -> Velocity:
        scale, tube_m = plain(action_map.scale), float(self.course.tube_m)
        weight = self.settings.weight
        gauss_newton = self.settings.step == "gauss-newton"
        candidates = self.course.targets(len(scale), self.period_s, self.settings.speed_m_s)
        headings = self.course.headings(len(scale), self.period_s)

        def guided(chunk: Floats, time: float) -> Floats:
            unguided = velocity(chunk, time)
            if self.trusted:
                return unguided
            clean = plain(action_map.joints(chunk + (1 - time) * unguided))
            if self.chosen is None:
                self.chosen = self._select(clean, scale, candidates)
            if trusts := self.trusts:
                own_path = tool_path(self.chain, clean).positions
                self.trusts, self.trusted = None, trusts(own_path, clean)
                if self.trusted:
                    return unguided
            aim = candidates[self.chosen], headings, tube_m
            step = descent(self.chain, clean, scale, aim, gauss_newton)
            # Over 1 - t, a change of velocity moves the clean estimate by the whole step.
            return unguided - weight / (1 - time if gauss_newton else 1) * step

        return guided

    def _select(self, clean: Floats, scale: Floats, candidates: Floats) -> int:
        tool = tool_path(self.chain, clean)
        if self.settings.select == "distance":
            return int(((candidates - tool.positions) ** 2).sum(axis=(1, 2)).argmin())
        return int(gradient_norms(tool, scale, candidates).argmin())


def compile_kernels(robot: Robot) -> None:
    """Compiling takes seconds the first time, and a chunk that waited for it would go stale."""
    rows, course = np.tile(robot.home, (2, 1)), Course(np.zeros((1, 2, 3)), np.ones(3), 0.0)
    steering = Steering(chain_of(robot), GuidanceSettings(), course, 1.0)
    steering(lambda chunk, _: chunk, ActionMap(rows, rows))(rows, 0.0)
