"""An observation with the keys that openpi's DROID, ALOHA and LIBERO policies take."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from ragu_core.arrays import Pixels
from ragu_core.errors import InputError
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.camera_names import camera_names
from ragu_core.policies.interface import Observation
from ragu_core.settings import PolicySettings

_DROID_IMAGES = {"exterior_image_1_left": "external", "wrist_image_left": "wrist"}
_LIBERO_IMAGES = {"image": "external", "wrist_image": "wrist"}
_ALOHA_IMAGES = ("cam_high", "cam_left_wrist", "cam_right_wrist")
_SIDE_PX = 224


def openpi_cameras(codec: ActionCodec, settings: PolicySettings) -> dict[str, str]:
    """Our camera for each of openpi's image keys."""
    if len(codec.robot.arms) > 1:
        return camera_names(settings, _ALOHA_IMAGES, optional=_ALOHA_IMAGES[1:])
    usual, mapped = (
        _LIBERO_IMAGES if codec.space.state.is_tool else _DROID_IMAGES,
        settings.camera_map(),
    )
    named = camera_names(settings, tuple(usual))
    return {key: named[key] if key in mapped else name for key, name in usual.items()}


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
    codec: ActionCodec, observation: Observation, cameras: Mapping[str, str]
) -> dict[str, Any]:
    """ALOHA's keys for two arms, LIBERO's for a tool pose, and otherwise DROID's."""
    state, is_arm = codec.state(observation), codec.state_columns.moves
    images = {key: observation.images[name] for key, name in cameras.items()}
    if len(codec.robot.arms) > 1:
        planes = {key: image.transpose(2, 0, 1) for key, image in images.items()}
        return {"state": state, "images": planes, "prompt": observation.instruction}
    if codec.space.state.is_tool:
        parts = {"state": state}
    else:
        parts = {"joint_position": state[is_arm], "gripper_position": state[~is_arm]}
    request = {f"observation/{key}": value for key, value in (parts | images).items()}
    return {**request, "prompt": observation.instruction}


def from_openpi(
    codec: ActionCodec, request: Mapping[str, Any], cameras: tuple[str, ...]
) -> Observation:
    """The reverse, with our own camera names as the keys. The state is kept only as joints."""
    is_arm = codec.state_columns.moves
    try:
        if len(codec.robot.arms) > 1:
            state = np.asarray(request["state"], float).reshape(is_arm.shape)
            images = {name: np.transpose(request["images"][name], (1, 2, 0)) for name in cameras}
        else:
            if codec.space.state.is_tool:
                state = np.asarray(request["observation/state"], float)
            else:
                state = np.empty(len(is_arm))
                for key, part in (("joint", is_arm), ("gripper", ~is_arm)):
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
    return Observation(0, codec.joints_of_state(state), images, str(request.get("prompt", "")))
