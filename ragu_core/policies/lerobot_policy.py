"""LeRobot's ACT, pi0, pi0.5, SmolVLA and GR00T, each through its own pre- and post-processors."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.policies.action_space import ActionSpace, Steer, camera_names, probed
from ragu_core.policies.interface import Guide, Observation
from ragu_core.policies.lerobot_checkpoint import load_checkpoint
from ragu_core.policies.seams import seeded, steering_denoise_step, steering_groot

STATE, OBJECTS, ACTION = "observation.state", "observation.environment_state", "action"
IMAGES = "observation.images."


class LeRobotPolicy:
    def __init__(self, folder: Path, space: ActionSpace) -> None:
        self._folder, self._space = folder, space
        self._checkpoint = load_checkpoint(folder)
        self._config = config = self._checkpoint.policy.config
        self._check_joints()
        # A checkpoint may rename the data set's cameras to its own, and pad with empty ones.
        renamed = {
            new: old
            for step in self._checkpoint.before.steps
            for old, new in getattr(step, "rename_map", {}).items()
        }
        self._image_sizes = {
            renamed.get(key, key).removeprefix(IMAGES): feature.shape[1:]
            for key, feature in config.image_features.items()
            if "empty_camera" not in key and (key in renamed or not renamed)
        }
        self._cameras = camera_names(space.settings, tuple(self._image_sizes))
        self.cameras = tuple(dict.fromkeys(self._cameras.values()))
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
        for key, size in self._image_sizes.items():
            image = torch.tensor(observation.images[self._cameras[key]]).permute(2, 0, 1) / 255
            batch[IMAGES + key] = torch.nn.functional.interpolate(image[None], size, mode="area")[0]
        return batch

    def _check_joints(self) -> None:
        config, robot = self._config, self._space.robot
        # pi0 and its kin declare a state as wide as their padding when the data set gave none.
        padded = {STATE: getattr(config, "max_state_dim", None)}
        for key, feature in (config.input_features | config.output_features).items():
            if key in (STATE, ACTION) and feature.shape[0] not in (
                len(robot.home),
                padded.get(key),
            ):
                raise InputError(
                    f"{self._folder}: its {key} is {feature.shape[0]} wide, but {robot.name} has "
                    f"{len(robot.home)} joints"
                )
        names = tuple(getattr(config, "action_feature_names", None) or ())
        if set(names) == set(robot.joint_names) and names != robot.joint_names:
            raise InputError(
                f"{self._folder} orders the joints {', '.join(names)}, unlike {robot.name}"
            )
