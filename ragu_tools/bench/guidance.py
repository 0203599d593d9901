"""Selecting a candidate and steering ten steps, against pytorch_kinematics with autograd."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ragu_core.arrays import Floats
from ragu_core.errors import RaguError
from ragu_core.guidance.descent import DAMPING, MAX_PASSES, SETTLED_RAD, TRUST_RAD
from ragu_core.guidance.steering import Course, Steering
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.actions.space import ActionSpace
from ragu_core.policies.interface import ActionMap, Hook, integrate
from ragu_core.robot.chain import chain_of
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import GuidanceSettings
from ragu_tools.bench.timing import Benchmark, peak_mb, race

ROWS, _STEPS = 16, 10
LONG_ROWS = 50
"""As pi0's and SmolVLA's chunks have."""


class GuidanceProblem:
    """One chunk to guide. The policy is a straight flow to a fixed chunk, which costs neither
    side anything, so the times are guidance's own."""

    def __init__(self, candidates: int, seed: int = 0, rows: int = ROWS) -> None:
        rng, self._robot = np.random.default_rng(seed), load_robot("franka")
        robot, shape = self._robot, (rows, len(self._robot.home))
        self._settings, self._chain = GuidanceSettings(), chain_of(robot)
        self.shape, self._codec = shape, ActionCodec(ActionSpace(), robot)
        self._map = ActionMap(np.tile(robot.home, (rows, 1)), rng.uniform(0.05, 0.3, shape))
        self._noise, self._intent = rng.standard_normal(shape), rng.normal(0, 0.5, shape)
        tool = Kinematics(robot).tool_position(robot.home)
        along = np.linspace(0, 1, 32)[:, None]
        bulges = rng.normal(0, 0.3, (candidates, 1, 3)) * along * (1 - along)
        self._course = Course(
            tool + along * [0.2, 0.2, -0.25] + bulges, tool, self._settings.tube_m
        )

    def ours(self) -> Floats:
        velocity = self._guide()(lambda chunk, time: (self._intent - chunk) / (1 - time), self._map)
        return self._map.joints(integrate(velocity, self._noise, _STEPS))

    def hook(self) -> Hook:
        """The same for someone else's loop, as LeRobot's and openpi's policies get it."""
        return self._codec.hook(self._guide(), self._map, self._robot.home)

    def _guide(self) -> Steering:
        return Steering(self._chain, self._settings, self._course, self._robot.period_s)

    def peer(self) -> Floats:
        """The same step. It too finds one Jacobian for all candidates, in one batched backward
        pass, and it borrows our matching of rows to paths."""
        matched = self._course.targets(
            self.shape[0], self._robot.period_s, self._settings.speed_m_s
        )
        arrays = (self._map.offset, self._map.scale, self._noise, self._intent, matched)
        offset, scale, chunk, intent, candidates = (
            torch.tensor(a, dtype=torch.float32) for a in arrays
        )
        targets = None
        for step in range(_STEPS):
            left = 1 - step / _STEPS
            velocity = (intent - chunk) / left
            clean = chunk + left * velocity
            for _ in range(MAX_PASSES):
                positions, jacobians = self._peer_kinematics(offset, scale, clean)
                if targets is None:
                    gradients = torch.einsum(
                        "hij,khi->khj", jacobians[:, :3], positions - candidates
                    )
                    targets = candidates[gradients.flatten(1).norm(dim=1).argmin()]
                descent = self._peer_descent(positions - targets, jacobians)
                largest = (scale * descent).abs().amax(1, keepdim=True)
                clean = clean - descent * TRUST_RAD / largest.clamp(min=TRUST_RAD)
                if largest.max() < SETTLED_RAD:
                    break
            chunk = chunk + (clean - chunk) / left / _STEPS
        return (offset + scale * chunk).numpy()

    @cached_property
    def _peer_chain(self) -> Any:
        try:
            from pytorch_kinematics import build_serial_chain_from_urdf
        except ImportError as error:
            raise RaguError(
                "this benchmark needs its peer: pip install pytorch-kinematics"
            ) from error
        urdf, tool = self._robot.files[1].read_bytes(), self._robot.arms[0].tool_frame
        return build_serial_chain_from_urdf(urdf, tool)

    def _peer_kinematics(
        self, offset: Tensor, scale: Tensor, clean: Tensor
    ) -> tuple[Tensor, Tensor]:
        clean = clean.clone().requires_grad_()
        pose = self._peer_chain.forward_kinematics((offset + scale * clean)[:, :7]).get_matrix()
        turn = pose[:, :3, :3] @ pose[:, :3, :3].detach().mT
        twist = torch.cat([pose[:, :3, 3], turn[:, [2, 0, 1], [1, 2, 0]]], dim=1)
        (rows,) = torch.autograd.grad(twist.sum(0), clean, torch.eye(6), is_grads_batched=True)
        return pose[:, :3, 3].detach(), rows.transpose(0, 1)

    def _peer_descent(self, error: Tensor, jacobians: Tensor) -> Tensor:
        error = error * (1 - self._course.tube_m / error.norm(dim=1, keepdim=True)).clamp(min=0)
        gram = jacobians @ jacobians.mT
        gram += DAMPING * gram.diagonal(dim1=1, dim2=2)[:, :3].mean(1)[:, None, None] * torch.eye(6)
        solved = torch.linalg.solve(gram, torch.nn.functional.pad(error, (0, 3)))
        return torch.einsum("hij,hi->hj", jacobians, solved)


def run() -> Iterator[Benchmark]:
    for name, candidates, rows in (
        ("guidance", 16, ROWS),
        ("guidance-1000", 1000, ROWS),
        ("guidance-10000", 10_000, ROWS),
        ("guidance-1000-long", 1000, LONG_ROWS),
    ):
        problem = GuidanceProblem(candidates, rows=rows)
        ours_ms, peer_ms = race(problem.ours, problem.peer)
        difference = float(np.abs(problem.ours() - problem.peer()).max())
        yield Benchmark(
            name,
            ours_ms,
            "pytorch_kinematics + autograd",
            peer_ms,
            difference,
            ours_mb=peak_mb(problem.ours),
        )
