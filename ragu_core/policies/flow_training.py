"""Fitting the bundled policy to labelled frames."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import trange

from ragu_core.arrays import Floats, Mask, Pixels
from ragu_core.policies.flow_network import FlowNetwork, FlowShape
from ragu_core.policies.flow_policy import FlowPolicy

BATCH = 256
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
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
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
    trained = nn.ModuleList([network, hint_head]).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimisers = _optimisers(trained)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 100, 1.0, (steps - step) / (0.7 * steps))
        )
        for optimiser in optimisers
    ]
    batches = _batches(len(joints))
    smoothed = 0.0
    for step in (bar := trange(steps, desc="training", unit="step", mininterval=1)):
        batch = next(batches)
        with _mixed_precision(device):
            context = network.context(images[batch].to(device), joints[batch].to(device))
            loss = _flow_loss(network, context, chunks[batch].to(device))
            hint_loss = nn.functional.huber_loss(
                hint_head(context).float(), hints[batch].to(device), delta=0.2
            )
        trained.zero_grad()
        (loss + _HINT_WEIGHT * hint_loss / 0.2).backward()
        nn.utils.clip_grad_norm_(trained.parameters(), 1.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        smoothed += (loss.item() - smoothed) / min(step + 1, 100)
        bar.set_postfix(loss=f"{smoothed:.4f}", refresh=False)
    return FlowPolicy(network.cpu())


def _flow_loss(network: FlowNetwork, context: Tensor, chunks: Tensor) -> Tensor:
    """Flow matching on straight paths from noise to action, scored on the clean chunk.

    Early times are drawn most often: later ones are easy, and teach nothing about the scene.
    """
    context, chunks = context.repeat(_DRAWS, 1), chunks.repeat(_DRAWS, 1, 1)
    time = 0.95 * torch.rand(len(chunks), 1, device=chunks.device) ** 2
    noisy = torch.lerp(torch.randn_like(chunks), chunks, time[..., None])
    clean = network.clean(context, noisy, time).float()
    return nn.functional.smooth_l1_loss(clean, chunks, beta=0.1)


def _optimisers(model: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon for the MLPs' square matrices, where it needs far fewer steps; AdamW for the rest."""
    square = [p for p in model.parameters() if p.ndim == 2 and p.shape[0] == p.shape[1]]
    rest = [p for p in model.parameters() if all(p is not other for other in square)]
    return [
        torch.optim.Muon(square, lr=2e-3, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, lr=2e-3, betas=(0.9, 0.98), weight_decay=0.05, fused=True),
    ]


def _batches(count: int) -> Iterator[Tensor]:
    while True:
        yield from torch.randperm(count).split(BATCH)[: max(1, count // BATCH)]


def _mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    """bfloat16 where the processor has it; emulated, it is slower than float32."""
    native = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def join_frames(parts: list[Frames]) -> Frames:
    return Frames(
        *(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0]))
    )
