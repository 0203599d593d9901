"""Loading a LeRobot checkpoint, and refusing one that LeRobot would run half-loaded."""

import contextlib
import io
import json
import logging
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from ragu_core.errors import InputError, RaguError, one_line, reading, refuse_lfs_pointer, unknown

KINDS = ("act", "diffusion", "pi0", "pi05", "smolvla", "groot")


@dataclass(frozen=True)
class Checkpoint:
    """A LeRobot policy, with the processors that run before and after it."""

    policy: Any
    before: Any
    after: Any

    @property
    def rename_map(self) -> dict[str, str]:
        """The policy's own key for each of the data set's that differs."""
        return {old: new for each in self._fields("rename_map") for old, new in each.items()}

    @property
    def statistics(self) -> dict[str, dict[str, Any]]:
        """The data set's, by its own keys."""
        return {key: found for each in self._fields("stats") for key, found in each.items()}

    @property
    def action_names(self) -> list[str]:
        """Empty unless the checkpoint kept them, as pi0 and pi0.5 do."""
        declared = getattr(self.policy.config, "action_feature_names", None)
        return [str(name) for name in declared or next(iter(self._fields("action_names")), [])]

    @property
    def adds_state(self) -> bool:
        """Whether the network predicts offsets, to which the post-processor adds the state."""
        declared = getattr(self.policy.config, "use_relative_actions", False)
        return bool(declared or self._fields("use_relative_action"))

    @property
    def takes_every_image(self) -> bool:
        """GR00T does, whatever its config declares, unless its base model names the cameras."""
        return self.policy.config.type == "groot" and not self._fields("video_modality_keys")

    @property
    def is_convolutional(self) -> bool:
        """Whether it needs every image, at the size it was trained on. The others scale and pad
        their own, and mask one that is absent."""
        return self.policy.config.type in ("act", "diffusion")

    def _fields(self, name: str) -> list[Any]:
        steps = (*self.before.steps, *self.after.steps)
        return [value for step in steps if (value := getattr(step, name, None))]


def load_checkpoint(folder: Path) -> Checkpoint:
    _check_layout(folder)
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
        cause = one_line(error)
        if "gated" in str(error):
            cause = f"accept the licence of a model it needs, and run `hf auth login`: {cause}"
        raise InputError(f"cannot load {folder} as a LeRobot policy: {cause}") from error
    _check_statistics(folder, config, before, config.input_features)
    _check_statistics(folder, config, after, config.output_features)
    return Checkpoint(policy.eval(), before, after)


def _check_layout(folder: Path) -> None:
    """Names each kind of folder that LeRobot's own errors do not."""
    if not (folder / "config.json").is_file():
        patterns = ("pretrained_model", "checkpoints/*/pretrained_model")
        inner = sorted(found for pattern in patterns for found in folder.glob(pattern))
        hint = f"; did you mean {inner[-1]}?" if inner else ", so it is not a LeRobot checkpoint"
        raise InputError(f"{folder} has no config.json{hint}")
    with reading(folder / "config.json") as path:
        config = dict(json.loads(path.read_bytes()))
    for weights in folder.glob("*.safetensors"):
        refuse_lfs_pointer(weights)
    has_weights = (folder / "model.safetensors").exists()
    if config.get("use_peft") or ((folder / "adapter_config.json").exists() and not has_weights):
        cause = "a LoRA (PEFT) adapter; merge it into its base model, as docs/policies.md shows"
    elif "type" not in config and "gr00t" in str(config.get("model_type")).lower():
        cause = "a GR00T model in NVIDIA's own layout; only a fine-tune that LeRobot saved can run"
    elif "type" not in config and "paligemma_variant" in config:
        cause = f"an openpi model; name it as openpi:CONFIG:{folder}"
    elif "type" in config and not (folder / "policy_preprocessor.json").exists():
        cause = (
            "no policy_preprocessor.json, so it is from before LeRobot had processors; migrate "
            "it with LeRobot's migrate_policy_normalization, or train it again"
        )
    else:
        return
    raise InputError(f"{folder} holds {cause}")


def check_kind(config: Any) -> None:
    if config.type not in KINDS:
        raise unknown("kind of policy", config.type, KINDS)
    if getattr(config, "adapt_to_pi_aloha", False):
        raise ValueError("adapt_to_pi_aloha is set, which changes actions after denoising")


def _prepare(config: Any, device: str) -> None:
    check_kind(config)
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
