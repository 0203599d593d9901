"""The images that a LeRobot checkpoint was trained on, and frames made ready for it.

A fine-tune's config keeps its base model's image keys and sizes, whatever its data set held. Its
statistics, which are the data set's, show which cameras there really were.
"""

from collections.abc import Mapping

import torch

from ragu_core.arrays import Pixels
from ragu_core.errors import InputError
from ragu_core.policies.camera_names import camera_names
from ragu_core.policies.lerobot_checkpoint import Checkpoint
from ragu_core.settings import PolicySettings

_PREFIX = "observation.images."
_ASPECT_TOLERANCE = 0.02
_USUAL_CAMERAS = 2


class CameraInputs:
    """Which of our cameras goes under each of the data set's image keys."""

    def __init__(self, checkpoint: Checkpoint, settings: PolicySettings) -> None:
        self._config = checkpoint.policy.config
        self._renamed = checkpoint.rename_map
        keys = {key.removeprefix(_PREFIX): key for key in self._trained_keys(checkpoint, settings)}
        self._is_convolutional = checkpoint.is_convolutional
        optional = () if self._is_convolutional else tuple(keys)
        named = camera_names(settings, tuple(keys), optional)
        self._cameras = {keys[short]: camera for short, camera in named.items()}
        self.names = tuple(dict.fromkeys(named.values()))

    def batch(self, images: Mapping[str, Pixels]) -> dict[str, torch.Tensor]:
        """(1, 3, H, W) in 0 to 1 for each key."""
        if self._config.type == "groot" and len({images[name].shape for name in self.names}) > 1:
            sizes = ", ".join(f"{name} is {_size(images[name].shape)}" for name in self.names)
            raise InputError(f"GR00T needs every camera at one size, but {sizes}")
        batch = {}
        for key, camera in self._cameras.items():
            frame = (torch.tensor(images[camera]).permute(2, 0, 1) / 255).contiguous()[None]
            batch[key] = self._scaled(frame, key) if self._is_convolutional else frame
        return batch

    def _scaled(self, frame: torch.Tensor, key: str) -> torch.Tensor:
        height, width = self._config.image_features[self._renamed.get(key, key)].shape[1:]
        stretch = (frame.shape[3] / frame.shape[2]) / (width / height)
        # A blank frame, as a trial run sends, has nothing in it to distort.
        if abs(stretch - 1) > _ASPECT_TOLERANCE and frame.any():
            raise InputError(
                f"camera {self._cameras[key]} is {_size(frame.shape[2:])}, but the policy was "
                f"trained on {width} x {height}; set the camera to a size of that shape"
            )
        return torch.nn.functional.interpolate(frame, (height, width), mode="area")

    def _trained_keys(self, checkpoint: Checkpoint, settings: PolicySettings) -> list[str]:
        """The data set's keys for the images that reached the network."""
        sources = {new: old for old, new in self._renamed.items()}
        declared = [
            sources.get(key, key)
            for key in self._config.image_features
            if "empty_camera" not in key and (key in sources or key not in self._renamed)
        ]
        measured = [key for key in checkpoint.statistics if key.startswith("observation.image")]
        if checkpoint.is_convolutional:
            return declared
        if measured and checkpoint.takes_every_image:
            return measured
        if any(key in measured or self._renamed.get(key) in measured for key in declared):
            return [key for key in declared if key in measured or key in self._renamed]
        if not any(key in self._renamed for key in declared):
            return declared
        # Nothing says whether a key that was not renamed was in the data. Asking for a camera too
        # many fails aloud and leaving one out does not, so one renamed camera is not taken for all.
        certain = [
            key
            for key in declared
            if key in self._renamed or key.removeprefix(_PREFIX) in settings.camera_map()
        ]
        doubtful = [key for key in declared if key not in certain]
        return certain + doubtful[: max(_USUAL_CAMERAS - len(certain), 0)]


def _size(shape: tuple[int, ...]) -> str:
    return f"{shape[1]} x {shape[0]}"
