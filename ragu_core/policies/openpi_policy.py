"""openpi's PyTorch models, through openpi's own transforms. It runs in openpi's environment."""

import dataclasses
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, RaguError, one_line
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.actions.space import ActionSpace
from ragu_core.policies.hooks import probed, seeded, steering_denoise_step
from ragu_core.policies.interface import Guide, Hook, Observation
from ragu_core.policies.openpi_format import openpi_cameras, to_openpi
from ragu_core.robot.description import Robot
from ragu_core.settings import PolicySettings

# The conventions of openpi's own DROID configs. Nothing in their checkpoints gives them.
_DROID_ACTIONS = {
    "pi0_droid": "droid-velocity",
    "pi05_droid": "droid-velocity",
    "pi05_droid_finetune": "droid-velocity",
    "pi05_full_droid_finetune": "absolute",
}


class OpenpiPolicy:
    """One of openpi's PyTorch models, with guidance inside its denoising loop."""

    needs_objects, history = False, 0

    def __init__(self, policy: Any, codec: ActionCodec, settings: PolicySettings) -> None:
        """`policy` is an `openpi.policies.policy.Policy` round a model that is not compiled."""
        self._policy, self.codec = policy, codec
        self._cameras = openpi_cameras(codec, settings)
        self.cameras = tuple(dict.fromkeys(self._cameras.values()))

    @classmethod
    def load(
        cls, config_name: str, folder: Path, settings: PolicySettings, robot: Robot | None
    ) -> "OpenpiPolicy":
        if not (folder / "model.safetensors").is_file():
            raise InputError(
                f"{folder} has no model.safetensors; only openpi's PyTorch models can be guided, "
                "and openpi has a script that converts its JAX ones"
            )
        if not any(folder.glob("assets/**/norm_stats.json")):
            raise InputError(
                f"{folder} has no statistics under assets/; openpi's converter leaves them behind, "
                "so copy that folder from the JAX checkpoint"
            )
        if "libero" in config_name and not settings.space:
            settings = settings.model_copy(update={"space": "libero"})
        codec = ActionCodec(settings.action_space(), robot, settings.rate_hz)
        _check_conventions(config_name, codec.space)
        try:
            from openpi.policies.policy_config import create_trained_policy
            from openpi.training.config import get_config
        except ImportError as error:
            raise RaguError(
                f"run `ragu serve` in openpi's environment: {one_line(error)}"
            ) from error
        try:
            config = get_config(config_name)
            if not hasattr(config.model, "pytorch_compile_mode"):
                raise ValueError("it needs a pi0 or pi0.5 model, and openpi of 2026-02-12 or later")
            model = dataclasses.replace(config.model, pytorch_compile_mode=None)
            return cls(
                create_trained_policy(dataclasses.replace(config, model=model), folder),
                codec,
                settings,
            )
        except Exception as error:  # openpi, torch and safetensors each raise their own
            raise InputError(f"cannot load {folder} as {config_name}: {one_line(error)}") from error

    def sample(
        self, observation: Observation, rng: np.random.Generator, guide: Guide | None = None
    ) -> Floats:
        present = observation.joints

        def hook_for(
            padded: tuple[int, ...], named: dict[str, Any]
        ) -> tuple[Hook, tuple[int, int]]:
            def unnormalise(chunk: Floats) -> Floats:
                state = named["state"][0].cpu().numpy().copy()
                return self._policy._output_transform({"state": state, "actions": chunk})["actions"]

            to_actions = probed(unnormalise, padded)
            self.codec.check_shape(to_actions.offset)
            assert guide
            return self.codec.hook(guide, to_actions, present), (
                padded[0],
                to_actions.offset.shape[1],
            )

        steering = steering_denoise_step(self._policy._model, hook_for) if guide else nullcontext()
        with seeded(rng), steering:
            reply = self._policy.infer(to_openpi(self.codec, observation, self._cameras))
        return self.codec.joints(np.asarray(reply["actions"], float), present)


def _check_conventions(config_name: str, space: ActionSpace) -> None:
    actions, is_open_low = _DROID_ACTIONS.get(config_name), space.action.gripper.open == 0
    mode = "delta" if actions == "droid-velocity" else actions
    is_unscaled = mode == "delta" and space.action.scale == 1
    if actions and (space.action.mode != mode or is_unscaled or not is_open_low):
        raise InputError(
            f"{config_name} needs policy.actions: {actions} and policy.gripper: open-low; "
            "config/examples/pi05_droid.yaml has DROID's settings"
        )
    if "aloha" in config_name and is_open_low:
        raise InputError(f"{config_name} needs policy.gripper: open-high, as ALOHA's is open at 1")
