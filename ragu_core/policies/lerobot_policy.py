"""LeRobot's ACT, pi0, pi0.5, SmolVLA and GR00T, each through its own pre- and post-processors."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.policies.action_space import ActionSpace, Steer, probed
from ragu_core.policies.hooks import seeded, steering_denoise_step, steering_groot
from ragu_core.policies.interface import Guide, Observation
from ragu_core.policies.lerobot_cameras import CameraInputs
from ragu_core.policies.lerobot_checkpoint import load_checkpoint
from ragu_core.policies.training_data import Spread, check_actions, check_names, check_state

STATE, OBJECTS, ACTION = "observation.state", "observation.environment_state", "action"


class LeRobotPolicy:
    """A checkpoint that gets what LeRobot's own inference would give it, or is refused."""

    def __init__(self, folder: Path, space: ActionSpace) -> None:
        self._folder, self._space = folder, space
        self._checkpoint = load_checkpoint(folder)
        self._config = config = self._checkpoint.policy.config
        try:
            self._check_joints()
        except InputError as error:
            raise InputError(f"{folder}: {error}") from error
        self._images = CameraInputs(self._checkpoint, space.settings)
        self.cameras = self._images.names
        self.needs_objects = OBJECTS in config.input_features
        self.denoises = config.type != "act"

    @torch.inference_mode()
    def sample(
        self, observation: Observation, rng: np.random.Generator, guide: Guide | None = None
    ) -> Floats:
        batch = self._checkpoint.before(self._batch(observation))
        with seeded(rng), self._steering(guide, observation.joints):
            chunk = self._checkpoint.policy.predict_action_chunk(batch)
        return self._space.joints(self._unnormalise(chunk), observation.joints)

    def _unnormalise(self, chunk: torch.Tensor) -> Floats:
        return self._checkpoint.after(chunk.float())[0].double().numpy()

    def _steering(self, guide: Guide | None, present: Floats) -> AbstractContextManager[None]:
        if not guide:
            return nullcontext()
        policy, is_groot = self._checkpoint.policy, self._config.type == "groot"

        def steer_for(padded: tuple[int, ...], _: dict[str, Any]) -> tuple[Steer, tuple[int, int]]:
            rows = (
                policy._resolve_prediction_horizon(torch.empty(1, *padded))
                if is_groot
                else padded[0]
            )
            to_actions = probed(
                lambda x: self._unnormalise(torch.tensor(x[None])), (rows, len(present))
            )
            return self._space.steer(guide, to_actions, present), (rows, len(present))

        if is_groot:
            return steering_groot(policy._groot_model.action_head, steer_for)
        return steering_denoise_step(policy.model, steer_for)

    def _batch(self, observation: Observation) -> dict[str, Any]:
        state = torch.tensor(self._space.state(observation.joints), dtype=torch.float32)
        batch: dict[str, Any] = {STATE: state, "task": observation.instruction}
        if self.needs_objects:
            batch[OBJECTS] = torch.tensor(observation.objects.ravel(), dtype=torch.float32)
            (width,) = self._config.input_features[OBJECTS].shape
            if len(batch[OBJECTS]) != width:
                raise InputError(
                    f"{self._folder} takes {width / 3:g} object positions, and "
                    f"{len(observation.objects)} arrived"
                )
        return batch | self._images.batch(observation.images)

    def _check_joints(self) -> None:
        checkpoint, robot, kind = self._checkpoint, self._space.robot, self._space.kind
        check_names(robot, checkpoint.action_names, velocities=kind == "droid-velocity")
        state, actions = self._spread(STATE), self._spread(ACTION)
        if state:
            check_state(robot, state)
        if checkpoint.adds_state and kind != "absolute":
            raise InputError(
                f"its own post-processor gives joint targets, but policy.actions is {kind}; set it "
                "to absolute"
            )
        # Offsets are normalised by their own statistics in some checkpoints, and not in others.
        if actions and not checkpoint.adds_state:
            check_actions(robot, actions, state, kind)

    def _spread(self, key: str) -> Spread | None:
        """The statistics of the state or the actions, once their width is known to be right."""
        config, robot = self._config, self._space.robot
        feature = (config.input_features | config.output_features).get(key)
        if not feature:
            return None
        spread = Spread.of(self._checkpoint.statistics.get(key, {}))
        # A fine-tune declares its base model's state, and pi0 may declare its padding.
        width = len(spread.mean) if spread else feature.shape[0]
        is_padding = not spread and key == STATE and width == getattr(config, "max_state_dim", None)
        if width != len(robot.home) and not is_padding:
            raise InputError(
                f"its {key} is {width} wide, but {robot.name} has {len(robot.home)} joints"
            )
        return spread
