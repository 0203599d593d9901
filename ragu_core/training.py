"""The one training loop, for every network that ragu ships."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn
from tqdm import trange

_WARM_UP_STEPS = 100
_DECAY_SHARE = 0.7


def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fit(
    model: nn.Module,
    loss: Callable[[torch.device], Tensor],
    steps: int,
    mixed_precision: bool = True,
) -> None:
    """Minimise `loss`, which draws its own batch. The model ends on the CPU, ready for use."""
    device = training_device()
    model.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    # Where the processor has no bfloat16, emulating it is slower than float32.
    native = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    optimisers = _optimisers(model)

    def rate(step: int) -> float:
        return min((step + 1) / _WARM_UP_STEPS, 1.0, (steps - step) / (_DECAY_SHARE * steps))

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimiser, rate) for optimiser in optimisers]
    smoothed = 0.0
    for step in (bar := trange(steps, desc="training", unit="step", mininterval=1)):
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed_precision and native):
            value = loss(device)
        model.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        smoothed += (value.item() - smoothed) / min(step + 1, 100)
        bar.set_postfix(loss=f"{smoothed:.4f}", refresh=False)
    model.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]


def shuffled_batches(count: int, size: int) -> Iterator[Tensor]:
    """Indices, for ever, through one shuffle after another."""
    while True:
        yield from torch.randperm(count).split(size)[: max(1, count // size)]


def _optimisers(model: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers' matrices, where it needs far fewer steps; AdamW for the rest."""

    def is_hidden(weight: Tensor) -> bool:
        low, high = min(weight.shape), max(weight.shape)
        return weight.ndim == 2 and low >= 64 and high % low == 0 and high < 3 * low

    trained = [weight for weight in model.parameters() if weight.requires_grad]
    hidden = [weight for weight in trained if is_hidden(weight)]
    rest = [weight for weight in trained if not is_hidden(weight)]
    return [
        torch.optim.Muon(hidden, lr=2e-3, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, lr=2e-3, betas=(0.9, 0.98), weight_decay=0.05, fused=True),
    ]
