"""The learned residual as an Estimator, and its weights file."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from orpa_core.correction.estimator import AHEAD_S, Situation
from orpa_core.learning.network import UNIT, ResidualNetwork, ResidualShape, features
from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.policies.interface import Observation
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.tensor_file import TensorFormat
from ragu_core.weights import read_weights, write_weights

_FORMAT = TensorFormat("residual", 1, ResidualShape)


def shape_for(robot: Robot, cameras: tuple[str, ...]) -> ResidualShape:
    (cos, _, _), (sin, _, _), _ = robot.base_from_operator
    return ResidualShape(
        robot=robot.name,
        joint_names=robot.joint_names,
        operator_yaw_rad=round(float(np.arctan2(sin, cos)), 6),
        cameras=cameras,
        arms=len(robot.arms),
    )


class LearnedEstimator:
    """An Estimator that is a trained ResidualNetwork."""

    def __init__(self, network: ResidualNetwork, robot: Robot) -> None:
        self._network, self._kinematics = network.eval(), Kinematics(robot)
        self._frozen = self._freeze(robot)

    @property
    def cameras(self) -> tuple[str, ...]:
        return self._network.shape.cameras

    @torch.no_grad()
    def remaining(self, situation: Situation) -> Floats:
        inputs = features(situation, self._network.shape, self._kinematics)
        return UNIT * self._frozen(*(torch.from_numpy(part)[None] for part in inputs))[0].numpy()

    @torch.no_grad()
    def _freeze(self, robot: Robot) -> Callable[..., torch.Tensor]:
        """On one sample, a third of the network's time would go to Python."""
        images = dict.fromkeys(self.cameras, np.zeros((16, 16, 3), np.uint8))
        seen, rows = Observation(0, robot.home, images, ""), np.tile(robot.home, (len(AHEAD_S), 1))
        situation = Situation(0, np.zeros((0, 6)), np.zeros(6), seen, rows)
        inputs = features(situation, self._network.shape, self._kinematics)
        example = tuple(torch.from_numpy(part)[None] for part in inputs)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # it favours torch.compile, which takes a minute
            frozen = torch.jit.freeze(torch.jit.trace(self._network, example, check_trace=False))
        for _ in range(2):  # it optimises itself on its second call
            frozen(*example)
        return frozen

    def save(self, path: Path) -> None:
        write_weights(_FORMAT, path, self._network.shape, self._network)

    @classmethod
    def load(cls, path: Path, robot: Robot) -> "LearnedEstimator":
        network = read_weights(_FORMAT, path, ResidualNetwork)
        trained, ours = network.shape, shape_for(robot, network.shape.cameras)
        if (trained.joint_names, trained.arms) != (ours.joint_names, ours.arms):
            raise InputError(
                f"{path} was trained for the joints of {trained.robot}, not {ours.robot}"
            )
        if np.cos(trained.operator_yaw_rad - ours.operator_yaw_rad) < 0.999:
            raise InputError(
                f"{path} was trained with the operator at "
                f"{np.degrees(trained.operator_yaw_rad):.0f} degrees; train it again, or clear "
                "feedback.checkpoint to use the IK rule"
            )
        return cls(network, robot)
