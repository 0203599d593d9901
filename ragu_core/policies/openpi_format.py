"""An observation with the keys that openpi's DROID and ALOHA policies take."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from ragu_core.arrays import Pixels
from ragu_core.errors import InputError
from ragu_core.policies.action_space import ActionSpace, camera_names
from ragu_core.policies.interface import Observation

_DROID_IMAGES = {"exterior_image_1_left": "external", "wrist_image_left": "wrist"}
_ALOHA_IMAGES = ("cam_high", "cam_left_wrist", "cam_right_wrist")
_SIDE_PX = 224


def openpi_cameras(space: ActionSpace) -> dict[str, str]:
    """Our camera for each of openpi's image keys."""
    if len(space.robot.arms) > 1:
        return camera_names(space.settings, _ALOHA_IMAGES, optional=_ALOHA_IMAGES[1:])
    return _DROID_IMAGES | {
        key: name
        for key, name in camera_names(space.settings, tuple(_DROID_IMAGES)).items()
        if name != key
    }


def letterboxed(image: Pixels) -> Pixels:
    """A frame scaled and padded as openpi's models take it, and as its own clients send it."""
    height, width = image.shape[:2]
    shrink = max(height, width) / _SIDE_PX
    size = int(width / shrink), int(height / shrink)
    square = Image.new("RGB", (_SIDE_PX, _SIDE_PX))
    corner = (_SIDE_PX - size[0]) // 2, (_SIDE_PX - size[1]) // 2
    square.paste(Image.fromarray(image).resize(size, Image.Resampling.BILINEAR), corner)
    return np.asarray(square)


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
            for key, part in (("joint", ~is_gripper), ("gripper", is_gripper)):
                state[part] = np.reshape(request[f"observation/{key}_position"], part.sum())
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
