"""The learned residual's network: a feedback encoder, and a small transformer as the updater."""

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from orpa_core.correction.estimator import AHEAD_S, HISTORY_WORDS, Situation
from ragu_core.policies.camera_encoder import CameraEncoder, shrink
from ragu_core.robot.kinematics import Kinematics
from ragu_core.schema import Record

UNIT = np.repeat([0.02, 0.3], 3)
"""The offset (6,) that is 1 to the network."""
_WIDTH = 128
_TRAVEL_UNIT_M = 0.05


class ResidualShape(Record):
    """What a network was built for. It is stored with the weights."""

    robot: str
    joint_names: tuple[str, ...]
    operator_yaw_rad: float
    cameras: tuple[str, ...]
    """One for each arm, or none."""
    arms: int = Field(ge=1, le=8)
    image_px: int = Field(default=96, ge=16, le=256, multiple_of=16)


def features(
    situation: Situation, shape: ResidualShape, kinematics: Kinematics
) -> list[np.ndarray]:
    """The arguments of ResidualNetwork.forward for one situation, with no batch axis."""
    arm, seen = situation.arm, situation.observation
    words = np.zeros((HISTORY_WORDS, 6))
    words[: len(situation.words)] = situation.words[::-1]
    feedback = [words.ravel(), words.sum(0), situation.offset / UNIT, np.eye(shape.arms)[arm]]
    # The chunk as the tool's own travel, which is what the image has to be compared with.
    tools = np.array([kinematics.tool_position(row, arm) for row in situation.nominal])
    travel = (tools[1:] - tools[0]).ravel() / _TRAVEL_UNIT_M
    chunk = [travel, situation.nominal.ravel()]
    image: np.ndarray = np.zeros((0, 0, 3), np.uint8)
    if shape.cameras:
        image = shrink(seen.images[shape.cameras[arm]], shape.image_px)
    vectors = (np.concatenate(feedback), seen.joints, np.concatenate(chunk))
    return [image, *(vector.astype(np.float32) for vector in vectors)]


class ResidualNetwork(nn.Module):
    """From the words, joints, chunk and image to the offset that is still needed."""

    def __init__(self, shape: ResidualShape) -> None:
        super().__init__()
        self.shape = shape
        joints, rows = len(shape.joint_names), len(AHEAD_S)
        self.camera = CameraEncoder(shape.image_px) if shape.cameras else None
        self.feedback_encoder = _token(6 * (HISTORY_WORDS + 2) + shape.arms)
        self.image_token = _token(CameraEncoder.features)
        self.joints_token = _token(joints)
        self.chunk_token = _token(3 * (rows - 1) + rows * joints)
        self.updater = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(
                    _WIDTH, 4, 2 * _WIDTH, 0.0, "gelu", batch_first=True, norm_first=True
                )
                for _ in range(2)
            )
        )
        self.head = nn.Linear(_WIDTH, 6)

    def forward(self, image: Tensor, feedback: Tensor, joints: Tensor, chunk: Tensor) -> Tensor:
        """(B, 6) the offset still needed, in UNITs."""
        tokens = [
            self.feedback_encoder(feedback),
            self.joints_token(joints),
            self.chunk_token(chunk),
        ]
        if self.camera:
            tokens.append(self.image_token(self.camera(image)))
        updated = self.updater(torch.stack(tokens, dim=1).float()).mean(dim=1)
        with torch.autocast(updated.device.type, enabled=False):
            return self.head(updated.float())


def _token(inputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, _WIDTH))
