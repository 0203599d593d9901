"""The bundled policy's network: a conv net for each camera, and a residual MLP that denoises."""

import re
from itertools import compress

import numpy as np
import torch
from pydantic import Field, PositiveFloat
from torch import Tensor, nn

from ragu_core.arrays import Mask
from ragu_core.policies.camera_encoder import CameraEncoder
from ragu_core.schema import Record


class FlowShape(Record):
    """What a network was built for. It is stored with the weights."""

    robot: str
    joint_names: tuple[str, ...]
    cameras: tuple[str, ...]
    period_s: PositiveFloat
    rows: int = Field(default=16, ge=2, le=200)
    steps: int = Field(default=10, ge=1, le=100)
    image_px: int = Field(default=64, ge=16, le=256, multiple_of=16)
    width: int = Field(default=384, ge=8, le=1024)
    blocks: int = Field(default=3, ge=1, le=12)
    words: tuple[str, ...] = Field(default=(), max_length=1000)
    """The vocabulary of its instructions. With none, it ignores them."""
    wrist_cameras: tuple[str, ...] = ()
    """If there are any, a gate shuts out the other cameras once these show the work close up."""

    def bag_of(self, instruction: str) -> Mask:
        """(words,) which of them an instruction has."""
        said = words_of(instruction)
        return np.array([word in said for word in self.words], bool)


def words_of(instruction: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", instruction.casefold()))


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.layers(x)


class FlowNetwork(nn.Module):
    """A chunk is (H, D) in the model's units: normalised offsets from the present joints, with
    the grippers absolute. The statistics are buffers, so they travel with the weights."""

    joint_mean: Tensor  # (D,)
    joint_std: Tensor
    action_mean: Tensor  # (H, D)
    action_std: Tensor
    is_relative: Tensor  # (D,) 1 or 0

    def __init__(self, shape: FlowShape) -> None:
        super().__init__()
        self.shape = shape
        joints, width = len(shape.joint_names), shape.width
        for name in ("joint_mean", "joint_std", "is_relative"):
            self.register_buffer(name, torch.ones(joints))
        for name in ("action_mean", "action_std"):
            self.register_buffer(name, torch.ones(shape.rows, joints))
        self.encoders = nn.ModuleList(CameraEncoder(shape.image_px) for _ in shape.cameras)
        self.joints_in = nn.Linear(joints + len(shape.words), width)
        self.images_in = nn.Linear(len(shape.cameras) * CameraEncoder.features, width)
        self.context_blocks = nn.Sequential(*(_Block(width) for _ in range(shape.blocks)))
        self.chunk_in = nn.Linear(shape.rows * joints + 1, width)
        self.denoise_blocks = nn.Sequential(*(_Block(width) for _ in range(shape.blocks)))
        self.chunk_out = nn.Linear(width, shape.rows * joints)
        self._on_wrist = [camera in shape.wrist_cameras for camera in shape.cameras]
        if any(self._on_wrist):
            inputs = sum(self._on_wrist) * CameraEncoder.features + self.joints_in.in_features
            self.gate = nn.Sequential(nn.Linear(inputs, 96), nn.SiLU(), nn.Linear(96, 1))

    def context(
        self, images: Tensor, joints: Tensor, words: Tensor, close: Tensor | None = None
    ) -> tuple[Tensor, Tensor | None]:
        """(B, width) from (B, cameras, px, px, 3) in 0 to 255, (B, D) joints and (B, words); and
        the gate's logit (B,). In training the gate is also shut wherever `close` (B,) is 1."""
        seen = [encode(images[:, i]) for i, encode in enumerate(self.encoders)]
        felt = torch.cat([(joints - self.joint_mean) / self.joint_std, words], dim=1)
        logit = None
        if any(self._on_wrist):
            logit = self.gate(torch.cat([*compress(seen, self._on_wrist), felt], dim=1))[:, 0]
            is_open = (logit < 0) if close is None else (logit < 0) & (close < 0.5)
            pairs = zip(seen, self._on_wrist, strict=True)
            seen = [view if on_wrist else view * is_open[:, None] for view, on_wrist in pairs]
        mixed = self.images_in(torch.cat(seen, dim=1)).float() + self.joints_in(felt)
        return self.context_blocks(mixed), logit

    def clean(self, context: Tensor, chunk: Tensor, time: Tensor) -> Tensor:
        """The clean chunk (B, H, D) behind a noisy one at flow time (B, 1).

        Predicting this rather than the velocity spares a narrow network from carrying the noise
        through to its output.
        """
        noisy = self.chunk_in(torch.cat([chunk.flatten(1), 4 * time - 2], dim=1))
        return self.chunk_out(self.denoise_blocks(context + noisy)).view_as(chunk)
