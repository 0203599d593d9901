"""LeRobot's policies, each through its own pre- and post-processors."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.policies.hooks import (
    probed,
    seeded,
    steering_denoise_step,
    steering_groot,
    steering_scheduler,
)
from ragu_core.policies.interface import ActionMap, Guide, Hook, Observation
from ragu_core.policies.lerobot_cameras import CameraInputs
from ragu_core.policies.lerobot_checkpoint import Checkpoint, check_kind, load_checkpoint
from ragu_core.policies.training_data import Spread, TrainingData, codec_for
from ragu_core.robot.description import Robot
from ragu_core.settings import PolicySettings

STATE, OBJECTS, ACTION = "observation.state", "observation.environment_state", "action"


class LeRobotPolicy:
    """ACT, Diffusion Policy, pi0, pi0.5, SmolVLA or GR00T. It gets what LeRobot's own inference
    would give it, or is refused. A policy of tool poses needs no robot."""

    def __init__(
        self, checkpoint: Checkpoint, settings: PolicySettings, robot: Robot | None, name: str
    ) -> None:
        """`name` is for error messages."""
        self._name, self._checkpoint = name, checkpoint
        self._config = config = checkpoint.policy.config
        try:
            check_kind(config)
            self.codec = codec_for(self._training_data(), settings, robot)
        except ValueError as error:
            raise InputError(f"{name}: {error}") from error
        self._images = CameraInputs(checkpoint, settings)
        self.cameras = self._images.names
        self.needs_objects = OBJECTS in config.input_features
        self.history = config.n_obs_steps - 1 if config.type == "diffusion" else 0

    @classmethod
    def load(cls, folder: Path, settings: PolicySettings, robot: Robot | None) -> "LeRobotPolicy":
        return cls(load_checkpoint(folder), settings, robot, str(folder))

    @classmethod
    def wrap(
        cls,
        policy: Any,
        preprocessor: Any,
        postprocessor: Any,
        settings: PolicySettings | None = None,
        robot: Robot | None = None,
    ) -> "LeRobotPolicy":
        """Round a policy and its processors that are already loaded."""
        if getattr(policy.config, "compile_model", False):
            raise InputError("guidance cannot reach into a compiled policy; turn compile_model off")
        checkpoint = Checkpoint(policy.eval(), preprocessor, postprocessor)
        return cls(checkpoint, settings or PolicySettings(), robot, f"the {policy.name} policy")

    @torch.inference_mode()
    def sample(
        self, observation: Observation, rng: np.random.Generator, guide: Guide | None = None
    ) -> Floats:
        batch, present = self._batch(observation), observation.joints
        is_act = self._config.type == "act"
        with seeded(rng), self._steering(guide, present) if guide and not is_act else nullcontext():
            chunk = self._checkpoint.policy.predict_action_chunk(batch)
        return self.codec.joints(self._unnormalise(chunk), present, guide if is_act else None)

    def _unnormalise(self, chunk: torch.Tensor) -> Floats:
        return self._checkpoint.after(chunk.float())[0].double().numpy()

    def _to_actions(self, rows: int) -> ActionMap:
        shape = rows, self.codec.action_columns.width
        return probed(lambda chunk: self._unnormalise(torch.tensor(chunk[None])), shape)

    def _steering(self, guide: Guide, present: Floats) -> AbstractContextManager[None]:
        policy, config = self._checkpoint.policy, self._config
        if config.type == "diffusion":
            # Its chunk starts at its oldest observation.
            played = slice(self.history, min(self.history + config.n_action_steps, config.horizon))
            to_actions = self._to_actions(played.stop - played.start)
            if config.clip_sample:
                to_actions = replace(to_actions, limit=config.clip_sample_range)
            hook = self.codec.hook(guide, to_actions, present)
            return steering_scheduler(policy.diffusion.noise_scheduler, hook, played)

        def hook_for(padded: tuple[int, ...], _: dict[str, Any]) -> tuple[Hook, tuple[int, int]]:
            rows = padded[0]
            if config.type == "groot":
                rows = policy._resolve_prediction_horizon(torch.empty(1, *padded))
            hook = self.codec.hook(guide, self._to_actions(rows), present)
            return hook, (rows, self.codec.action_columns.width)

        if config.type == "groot":
            return steering_groot(policy._groot_model.action_head, hook_for)
        return steering_denoise_step(policy.model, hook_for)

    def _batch(self, observation: Observation) -> dict[str, Any]:
        if self._config.type != "diffusion":
            return self._processed(observation)
        # With anything in its own queues, it would take its history from those.
        self._checkpoint.policy.reset()
        steps = [
            self._processed(seen) for seen in (*observation.earlier(self.history), observation)
        ]
        keys = self._config.input_features
        return {key: torch.stack([step[key] for step in steps], dim=1) for key in keys}

    def _processed(self, observation: Observation) -> dict[str, Any]:
        state = torch.tensor(self.codec.state(observation), dtype=torch.float32)
        batch: dict[str, Any] = {STATE: state, "task": observation.instruction}
        if self.needs_objects:
            batch[OBJECTS] = torch.tensor(observation.objects.ravel(), dtype=torch.float32)
            (width,) = self._config.input_features[OBJECTS].shape
            if len(batch[OBJECTS]) != width:
                raise InputError(
                    f"{self._name} takes {width / 3:g} object positions, and "
                    f"{len(observation.objects)} arrived"
                )
        return self._checkpoint.before(batch | self._images.batch(observation.images))

    def _training_data(self) -> TrainingData:
        config, checkpoint = self._config, self._checkpoint
        features = config.input_features | config.output_features
        state, actions = (
            Spread.of(checkpoint.statistics.get(key, {})) if key in features else None
            for key in (STATE, ACTION)
        )
        # A fine-tune declares its base model's state, and pi0 may declare its padding.
        state_width = len(state.mean) if state else None
        if not state and STATE in features:
            declared = features[STATE].shape[0]
            state_width = None if declared == getattr(config, "max_state_dim", None) else declared
        action_width = len(actions.mean) if actions else features[ACTION].shape[0]
        return TrainingData(
            state,
            actions,
            state_width,
            action_width,
            checkpoint.action_names,
            checkpoint.adds_state,
        )
