"""Guiding the sampling of one chunk: select at the first denoising step, steer at every one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.compiling import plain
from ragu_core.guidance.descent import Aim, descent
from ragu_core.guidance.matching import gradient_norms, match
from ragu_core.policies.interface import ActionMap, StandIn, Velocity, guided_flow, joint_hook
from ragu_core.robot.chain import Chain, ToolPath, chain_of, tool_path
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import usual_weights
from ragu_core.settings import GuidanceSettings

_TURN_RAD_S = 1.3
SHORT_CHUNK_S = 0.2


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
    weights: Floats | None = None
    """(6,) how firmly to hold x, y and z, and then the turn about each, in the base frame. 1 holds
    an axis and 0 frees it. None holds them all, but lets an arm of under six joints turn."""

    def headings(self, rows: int, period_s: float) -> Floats:
        """(rows,)."""
        most_rad = _TURN_RAD_S * period_s * np.arange(1, rows + 1)
        return self.heading_rad + np.clip(self.turn_rad, -most_rad, most_rad)

    def targets(self, rows: int, period_s: float, speed_m_s: float) -> Floats:
        """(K, rows, 3)."""
        ahead_m = speed_m_s * np.maximum(period_s * np.arange(1, rows + 1) - self.dwell_s, 0.0)
        # A row may lag its target by the tube, which is more than all of a short chunk's travel.
        shortness = max(1 - rows * period_s / SHORT_CHUNK_S, 0.0)
        ahead_m += shortness * self.tube_m * (ahead_m > 0)
        return match(plain(self.paths), plain(self.tool_m), ahead_m)


@dataclass
class Steering:
    """The Guide for one chunk, along one candidate of a course."""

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
    _aim: Aim | None = field(default=None, init=False, repr=False)

    def __call__(self, velocity: Velocity, to_joints: ActionMap) -> Velocity:
        """A flow's velocity, guided."""
        return guided_flow(velocity, joint_hook(self, to_joints))

    def correct(
        self, rows: Floats, scale: Floats, progress: float, stand_in: StandIn | None = None
    ) -> Floats:
        chain, rows, scale = stand_in.chain if stand_in else self.chain, plain(rows), plain(scale)
        if self._aim is None:
            self._aim = self._take_aim(chain, rows, scale)
            if self.trusts:
                joints = stand_in.to_joints(rows) if stand_in else rows
                self.trusted = self.trusts(tool_path(chain, rows).positions, joints)
        if self.trusted:
            return np.zeros(rows.shape)
        gauss_newton = self.settings.step == "gauss-newton"
        # The paper adds the gradient to the velocity, which acts for the time that is left.
        share = self.settings.weight * (1 if gauss_newton else 1 - progress)
        return -share * descent(chain, rows, scale, self._aim, gauss_newton)

    def _take_aim(self, chain: Chain, rows: Floats, scale: Floats) -> Aim:
        course = self.course
        weights = usual_weights(len(chain.columns)) if course.weights is None else course.weights
        candidates = course.targets(len(rows), self.period_s, self.settings.speed_m_s)
        if self.chosen is None:
            self.chosen = self._select(tool_path(chain, rows), scale, candidates)
        headings = course.headings(len(rows), self.period_s)
        return candidates[self.chosen], headings, float(course.tube_m), plain(weights)

    def _select(self, tool: ToolPath, scale: Floats, candidates: Floats) -> int:
        if self.course.weights is not None:
            weights = plain(self.course.weights)
            jacobians = tool.jacobians * weights[:, None]
            tool = ToolPath(tool.positions * weights[:3], tool.headings, jacobians)
            candidates = candidates * weights[:3]
        if self.settings.select == "distance":
            return int(((candidates - tool.positions) ** 2).sum(axis=(1, 2)).argmin())
        return int(gradient_norms(tool, scale, candidates).argmin())


def compile_kernels(robot: Robot) -> None:
    """Compiling takes seconds the first time, and a chunk that waited for it would go stale."""
    rows, course = np.tile(robot.home, (2, 1)), Course(np.zeros((1, 2, 3)), np.ones(3), 0.0)
    Steering(chain_of(robot), GuidanceSettings(), course, 1.0).correct(rows, rows, 0.0)
