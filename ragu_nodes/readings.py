"""What a sensor's message holds, as the units take it."""

from typing import Any

import numpy as np

from ragu_core.errors import InputError
from ragu_core.perception.given import GivenObject
from ragu_nodes import images, messages

_MOST_OBJECTS = 200


def value_of(message: Any) -> object:
    """By its fields, so that a message from a bag reads like a live one."""
    if hasattr(message, "sizes"):
        return _given_objects(message)
    if hasattr(message, "poses"):
        return messages.to_objects(message)
    return images.to_rgbd(message) if hasattr(message, "intrinsics") else images.to_rgb(message)


def _given_objects(message: Any) -> list[GivenObject]:
    names, poses, sizes = message.names, message.poses, message.sizes
    if not len(names) == len(poses) <= _MOST_OBJECTS or len(sizes) not in (0, len(names)):
        raise InputError(
            f"object poses need a pose, and a size or none, for each of up to {_MOST_OBJECTS} names"
        )
    return [
        GivenObject(
            name,
            np.array([*_numbers(pose.position, "xyz"), *_numbers(pose.orientation, "xyzw")]),
            _numbers(sizes[at], "xyz") if len(sizes) else None,
        )
        for at, (name, pose) in enumerate(zip(names, poses, strict=True))
    ]


def _numbers(vector: Any, axes: str) -> list[float]:
    return [getattr(vector, axis) for axis in axes]
