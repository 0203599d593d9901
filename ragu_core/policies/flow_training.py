"""Fitting the bundled policy to labelled frames."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ragu_core.arrays import Floats, Mask, Pixels
from ragu_core.fitting import fit, shuffled_batches
from ragu_core.policies.flow_network import FlowNetwork, FlowShape
from ragu_core.policies.flow_policy import FlowPolicy

_BATCH = 256
_DRAWS = 2  # noise draws for each frame: the cameras cost more than the denoiser
_HINT_WEIGHT = 0.3


@dataclass(frozen=True)
class Frames:
    """N observations, each with the expert's answer."""

    images: Pixels
    """(N, cameras, px, px, 3)."""
    joints: Floats
    """(N, D)."""
    chunks: Floats
    """(N, H, D) absolute joint vectors."""
    hints: Floats
    """(N, any) what the expert was aiming at. A throw-away head learns to predict this, which
    teaches the camera encoders sooner; it is never an input."""


def train_flow_policy(
    frames: Frames, shape: FlowShape, is_gripper: Mask, steps: int, seed: int
) -> FlowPolicy:
    torch.manual_seed(seed)
    images = torch.from_numpy(frames.images)
    joints, chunks, hints = (
        torch.tensor(a, dtype=torch.float32) for a in (frames.joints, frames.chunks, frames.hints)
    )
    network = FlowNetwork(shape)
    network.is_relative.copy_(torch.from_numpy(~is_gripper))
    chunks -= network.is_relative * joints[:, None]
    network.joint_mean.copy_(joints.mean(0))
    network.joint_std.copy_(joints.std(0).clamp(min=1e-2))
    network.action_mean.copy_(chunks.mean(0))
    network.action_std.copy_(chunks.std(0).clamp(min=1e-3))
    chunks = (chunks - network.action_mean) / network.action_std

    hint_head = nn.Linear(shape.width, hints.shape[1])

    def loss(device: torch.device) -> Tensor:
        batch = next(batches)
        context = network.context(images[batch].to(device), joints[batch].to(device))
        hinted = hint_head(context).float()
        hint_loss = nn.functional.smooth_l1_loss(hinted, hints[batch].to(device), beta=0.2)
        return _flow_loss(network, context, chunks[batch].to(device)) + _HINT_WEIGHT * hint_loss

    batches = shuffled_batches(len(joints), _BATCH)
    fit(nn.ModuleList([network, hint_head]), loss, steps)
    return FlowPolicy(network)


def _flow_loss(network: FlowNetwork, context: Tensor, chunks: Tensor) -> Tensor:
    """Flow matching on straight paths from noise to action, scored on the clean chunk.

    Early times are drawn most often: later ones are easy, and teach nothing about the scene.
    """
    context, chunks = context.repeat(_DRAWS, 1), chunks.repeat(_DRAWS, 1, 1)
    time = 0.95 * torch.rand(len(chunks), 1, device=chunks.device) ** 2
    noisy = torch.lerp(torch.randn_like(chunks), chunks, time[..., None])
    clean = network.clean(context, noisy, time).float()
    return nn.functional.smooth_l1_loss(clean, chunks, beta=0.1)


def join_frames(parts: list[Frames]) -> Frames:
    return Frames(
        *(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0]))
    )
