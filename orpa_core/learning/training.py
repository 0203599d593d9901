"""Fitting the learned residual to synthetic pairs."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from orpa_core.learning.learned import LearnedEstimator
from orpa_core.learning.network import UNIT, ResidualNetwork, ResidualShape, features
from orpa_core.learning.synthetic import Reference, perturbed
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.training import fit, shuffled_batches

_BATCH = 128
_HELD_OUT_SHARE = 0.03

Pairs = list[np.ndarray]
"""The network's inputs, then its target, each with one row a pair."""


def make_pairs(
    reference: Reference,
    robot: Robot,
    shape: ResidualShape,
    count: int,
    seed: int,
    observations: bool,
) -> Pairs:
    kinematics, rng, rows = Kinematics(robot), np.random.default_rng(seed), []
    for _ in range(count):
        situation, remaining = perturbed(reference, kinematics, rng, observations)
        rows.append(
            [*features(situation, shape, kinematics), (remaining / UNIT).astype(np.float32)]
        )
    return [np.stack(column) for column in zip(*rows, strict=True)]


def train_residual(
    parts: Sequence[Pairs], robot: Robot, shape: ResidualShape, steps: int, seed: int
) -> tuple[LearnedEstimator, float]:
    """The estimator, and its median error in metres on pairs that it was not trained on."""
    torch.manual_seed(seed)
    *inputs, targets = (
        torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)
    )
    trained_on = len(targets) - max(1, round(_HELD_OUT_SHARE * len(targets)))
    network, batches = ResidualNetwork(shape), shuffled_batches(trained_on, _BATCH)

    def loss(device: torch.device) -> Tensor:
        batch = next(batches)
        estimates = network(*(part[batch].to(device) for part in inputs))
        return nn.functional.smooth_l1_loss(estimates, targets[batch].to(device), beta=0.1)

    fit(network, loss, steps)
    held_out = slice(trained_on, trained_on + 1000)
    with torch.inference_mode():
        errors = UNIT * (network(*(part[held_out] for part in inputs)) - targets[held_out]).numpy()
    return LearnedEstimator(network, robot), float(np.median(np.linalg.norm(errors[:, :3], axis=1)))
