"""Fitting the bundled policy to labelled frames."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ragu_core.arrays import Floats, Mask, Pixels
from ragu_core.policies.flow_network import FlowNetwork, FlowShape
from ragu_core.policies.flow_policy import FlowPolicy
from ragu_core.training import fit, shuffled_batches, training_device

_DRAWS = 2  # noise draws for each frame: the cameras cost more than the denoiser
_HINT_WEIGHT, _GATE_WEIGHT = 0.3, 0.05
_RECOLOURED_SHARE = 0.5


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
    words: Mask
    """(N, words) the instruction, as `FlowShape.bag_of` gives it."""
    close: Mask
    """(N,) where the network is to shut out every camera but the wrist's."""


def train_flow_policy(
    frames: Frames, shape: FlowShape, is_gripper: Mask, steps: int, seed: int, batch: int = 256
) -> FlowPolicy:
    torch.manual_seed(seed)
    device, network = training_device(), FlowNetwork(shape)
    images = torch.from_numpy(frames.images).to(device)
    joints, chunks, hints, words, close = (
        torch.tensor(array, dtype=torch.float32, device=device)
        for array in (frames.joints, frames.chunks, frames.hints, frames.words, frames.close)
    )
    network.to(device).is_relative.copy_(torch.from_numpy(~is_gripper))
    chunks -= network.is_relative * joints[:, None]
    network.joint_mean.copy_(joints.mean(0))
    network.joint_std.copy_(joints.std(0).clamp(min=1e-2))
    network.action_mean.copy_(chunks.mean(0))
    network.action_std.copy_(chunks.std(0).clamp(min=1e-3))
    chunks = (chunks - network.action_mean) / network.action_std

    hint_head = nn.Linear(shape.width, hints.shape[1])

    def loss(_: torch.device) -> Tensor:
        at = next(batches).to(device)
        context, gate = network.context(_recoloured(images[at]), joints[at], words[at], close[at])
        hint_loss = nn.functional.smooth_l1_loss(hint_head(context).float(), hints[at], beta=0.2)
        total = _flow_loss(network, context, chunks[at]) + _HINT_WEIGHT * hint_loss
        if gate is None:
            return total
        gate_loss = nn.functional.binary_cross_entropy_with_logits(gate.float(), close[at])
        return total + _GATE_WEIGHT * gate_loss

    batches = shuffled_batches(len(joints), batch)
    fit(nn.ModuleList([network, hint_head]), loss, steps)
    return FlowPolicy(network)


def _recoloured(images: Tensor) -> Tensor:
    """Colour jitter: some frames have their channels mixed and their brightness changed."""
    count, device = len(images), images.device
    some = torch.rand(count, 1, 1, device=device) < _RECOLOURED_SHARE
    mix = some * 0.45 * torch.randn(count, 3, 3, device=device)
    mix = torch.eye(3, device=device) + mix - mix.mean(1, keepdim=True)  # grey stays grey
    mix *= 1 + some * 0.2 * torch.randn(count, 1, 3, device=device)
    kind = torch.get_autocast_dtype(device.type) if torch.is_autocast_enabled(device.type) else None
    pixels = images.view(count, -1, 3).to(kind or torch.float32)
    return (pixels @ mix).clamp_(0, 255).view(images.shape)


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
