"""Loading a LeRobot checkpoint, and refusing one that LeRobot would run half-loaded."""

import contextlib
import io
import logging
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from ragu_core.errors import InputError, RaguError, one_line, unknown

KINDS = ("act", "pi0", "pi05", "smolvla", "groot")


@dataclass(frozen=True)
class Checkpoint:
    policy: Any
    before: Any
    after: Any


def load_checkpoint(folder: Path) -> Checkpoint:
    logging.getLogger("lerobot").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)
            from lerobot.configs.policies import PreTrainedConfig
            from lerobot.policies.factory import get_policy_class, make_pre_post_processors
    except ImportError as error:
        raise RaguError(
            f"{folder} needs LeRobot, on Python 3.12 ({one_line(error)}); install it, or run the "
            "policy elsewhere with `ragu serve`"
        ) from error
    device = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        config = PreTrainedConfig.from_pretrained(folder)
        _prepare(config, device)
        policy = _load_weights(get_policy_class(config.type), folder, config)
        on_device = {"device_processor": {"device": device}}
        before, after = make_pre_post_processors(
            config, str(folder), preprocessor_overrides=on_device
        )
    except Exception as error:  # LeRobot, draccus, torch and safetensors each raise their own
        raise InputError(f"cannot load {folder} as a LeRobot policy: {one_line(error)}") from error
    _check_statistics(folder, config, before, config.input_features)
    _check_statistics(folder, config, after, config.output_features)
    return Checkpoint(policy.eval(), before, after)


def _prepare(config: Any, device: str) -> None:
    if config.type not in KINDS:
        raise unknown("kind of policy", config.type, KINDS)
    if getattr(config, "adapt_to_pi_aloha", False):
        raise ValueError("adapt_to_pi_aloha is set, which changes actions after denoising")
    # A compiled sampler would not see our hook, and the checkpoint has every weight already.
    overrides = {"device": device, "compile_model": False, "pretrained_backbone_weights": None}
    for name, value in overrides.items():
        if hasattr(config, name):
            setattr(config, name, value)


def _load_weights(policy_class: Any, folder: Path, config: Any) -> Any:
    """pi0 and pi0.5 print a message and return a random model when their weights do not load."""
    outcome: list[Exception | None] = []

    class Checked(policy_class):
        def load_state_dict(self, *arguments: Any, **keywords: Any) -> Any:
            try:
                result = super().load_state_dict(*arguments, **keywords)
            except Exception as error:
                outcome.append(error)
                raise
            outcome.append(None)
            return result

    with contextlib.redirect_stdout(io.StringIO()):
        policy = Checked.from_pretrained(folder, config=config, strict=True)
    if outcome != [None]:
        raise next(filter(None, outcome), ValueError("model.safetensors is missing or damaged"))
    return policy


def _check_statistics(folder: Path, config: Any, pipeline: Any, features: dict[str, Any]) -> None:
    """LeRobot passes a value through unscaled when its statistics are missing."""
    known = {
        key.partition(".")[2] if key.startswith("observation.") else key
        for step in pipeline.steps
        for name in ("stats", "raw_stats")
        for key, values in (getattr(step, name, None) or {}).items()
        if values
    }
    for key, feature in features.items():
        kind = feature.type.value
        # GR00T normalises in steps of its own, whatever its mapping says.
        by_groot = config.type == "groot" and kind in ("STATE", "ACTION")
        needed = by_groot or config.normalization_mapping.get(kind, "IDENTITY") != "IDENTITY"
        if needed and key.removeprefix("observation.") not in known:
            raise InputError(f"{folder} has no normalisation statistics for {key}")
