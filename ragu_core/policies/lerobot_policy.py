"""A LeRobot ACT checkpoint, run through its own pre- and post-processors."""

import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, RaguError, one_line
from ragu_core.policies.interface import Guide, Observation
from ragu_core.robot.description import Robot

STATE, OBJECTS, ACTION = "observation.state", "observation.environment_state", "action"
_IMAGES = "observation.images."


class LeRobotPolicy:
    def __init__(self, folder: Path, robot: Robot) -> None:
        self._folder = folder
        self._policy, self._before, self._after = _load(folder)
        self._features = self._policy.config.input_features
        for key, feature in (self._features | self._policy.config.output_features).items():
            if key in (STATE, ACTION) and tuple(feature.shape) != robot.home.shape:
                raise InputError(
                    f"{folder}: its {key} is {feature.shape[0]} wide, but {robot.name} has "
                    f"{len(robot.home)} joints"
                )
        self.cameras = tuple(
            key.removeprefix(_IMAGES) for key in self._policy.config.image_features
        )
        self.needs_objects = OBJECTS in self._features

    @torch.inference_mode()
    def sample(
        self, observation: Observation, rng: np.random.Generator, guide: Guide | None = None
    ) -> Floats:
        if guide:
            raise InputError(
                "ACT does not denoise, so it cannot be guided: set guidance.enabled off"
            )
        batch = {STATE: torch.tensor(observation.joints, dtype=torch.float32)}
        if self.needs_objects:
            batch[OBJECTS] = torch.tensor(observation.objects.ravel(), dtype=torch.float32)
            if batch[OBJECTS].shape != tuple(self._features[OBJECTS].shape):
                raise InputError(
                    f"{self._folder} takes {self._features[OBJECTS].shape[0] / 3:g} object "
                    f"positions, and {len(observation.objects)} arrived"
                )
        for camera in self.cameras:
            image = torch.tensor(observation.images[camera]).permute(2, 0, 1)[None] / 255
            size = self._features[_IMAGES + camera].shape[1:]
            batch[_IMAGES + camera] = torch.nn.functional.interpolate(image, size, mode="area")[0]
        return (
            self._after(self._policy.predict_action_chunk(self._before(batch)))[0].double().numpy()
        )


def _load(folder: Path) -> tuple[Any, Any, Any]:
    logging.getLogger("lerobot").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)
            from lerobot.configs.policies import PreTrainedConfig
            from lerobot.policies.factory import get_policy_class, make_pre_post_processors
    except ImportError as error:
        raise RaguError(f"{folder} needs LeRobot, on Python 3.12: {one_line(error)}") from error
    device = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        config = PreTrainedConfig.from_pretrained(folder)
        if config.type != "act":
            raise ValueError(f"it is a {config.type} policy, and ragu runs LeRobot's ACT only")
        config.device, config.pretrained_backbone_weights = device, None
        policy = get_policy_class(config.type).from_pretrained(folder, config=config, strict=True)
        on_device = {"device_processor": {"device": device}}
        before, after = make_pre_post_processors(
            config, str(folder), preprocessor_overrides=on_device
        )
    except Exception as error:  # LeRobot, draccus, torch and safetensors each raise their own
        raise InputError(f"cannot load {folder} as a LeRobot policy: {one_line(error)}") from error
    # LeRobot passes a value through unscaled when its statistics are missing.
    for pipeline, features in ((before, config.input_features), (after, config.output_features)):
        known = {key for step in pipeline.steps for key in getattr(step, "stats", None) or ()}
        for key, feature in features.items():
            mode = config.normalization_mapping.get(feature.type.value, "IDENTITY")
            if key not in known and mode != "IDENTITY":
                raise InputError(f"{folder} has no normalisation statistics for {key}")
    return policy, before, after
