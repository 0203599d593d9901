"""An observation with the keys that openpi's DROID and ALOHA policies take."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ragu_core.errors import InputError
from ragu_core.policies.action_space import ActionSpace, camera_names
from ragu_core.policies.interface import Observation

_DROID_IMAGES = {"exterior_image_1_left": "external", "wrist_image_left": "wrist"}
_ALOHA_IMAGES = ("cam_high", "cam_left_wrist", "cam_right_wrist")


def openpi_cameras(space: ActionSpace) -> dict[str, str]:
    """Our camera for each of openpi's image keys."""
    if len(space.robot.arms) > 1:
        return camera_names(space.settings, _ALOHA_IMAGES)
    return _DROID_IMAGES | {
        key: name
        for key, name in camera_names(space.settings, tuple(_DROID_IMAGES)).items()
        if name != key
    }


def to_openpi(
    space: ActionSpace, observation: Observation, cameras: Mapping[str, str]
) -> dict[str, Any]:
    state, is_gripper = space.state(observation.joints), space.robot.is_gripper
    images = {key: observation.images[name] for key, name in cameras.items()}
    if len(space.robot.arms) > 1:
        planes = {key: image.transpose(2, 0, 1) for key, image in images.items()}
        return {"state": state, "images": planes, "prompt": observation.instruction}
    return {
        "observation/joint_position": state[~is_gripper],
        "observation/gripper_position": state[is_gripper],
        **{f"observation/{key}": image for key, image in images.items()},
        "prompt": observation.instruction,
    }


def from_openpi(
    space: ActionSpace, request: Mapping[str, Any], cameras: tuple[str, ...]
) -> Observation:
    """The reverse, with our own camera names as the keys."""
    is_gripper = space.robot.is_gripper
    try:
        if len(space.robot.arms) > 1:
            state = np.asarray(request["state"], float).reshape(is_gripper.shape)
            images = {name: np.transpose(request["images"][name], (1, 2, 0)) for name in cameras}
        else:
            state = np.empty(len(is_gripper))
            state[~is_gripper] = np.reshape(request["observation/joint_position"], len(state) - 1)
            state[is_gripper] = np.reshape(request["observation/gripper_position"], 1)
            images = {name: np.asarray(request[f"observation/{name}"]) for name in cameras}
    except KeyError as error:
        raise InputError(f"the request has no {error}") from error
    except (TypeError, ValueError) as error:
        raise InputError(f"the request's joints or images have the wrong shape: {error}") from error
    for name, image in images.items():
        if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            raise InputError(f"image {name} must be RGB bytes; it is {image.dtype} {image.shape}")
    if not np.isfinite(state).all():
        raise InputError("the request holds a joint that is not finite")
    return Observation(0, space.state(state), images, str(request.get("prompt", "")))
