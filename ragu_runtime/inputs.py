"""What a user's own loop gives the runtime, checked and turned into the units' own types."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ragu_core.arrays import Floats, Pixels
from ragu_core.errors import InputError, one_line
from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.given import GivenObject
from ragu_core.retrieval.routes import Routes
from ragu_core.settings import PerceptionSettings
from ragu_runtime import sources
from ragu_runtime.events import Reading

Objects = Mapping[str, Any] | Sequence[GivenObject]
"""Each name's position (3,), that and a quaternion x, y, z, w (7,), a matrix (4, 4), or a mapping
of GivenObject's fields."""


def state_of(seen: Mapping[str, Any]) -> Floats:
    if (state := _entry(seen, "state")) is None:
        raise InputError(f"the observation has no state; its keys are {', '.join(map(str, seen))}")
    return _numbers(state, "the state")


def sensor_readings(seen: Mapping[str, Any], wanted: Collection[str], now_ns: int) -> list[Reading]:
    """The images, and the environment's state, among the `wanted` sources."""
    readings = []
    for source in wanted:
        if (camera := sources.camera_of(source)) and source == sources.image(camera):
            image = seen.get("images", {}).get(camera, _entry(seen, f"images.{camera}"))
            if (image := _entry(seen, camera) if image is None else image) is None:
                raise InputError(f"the observation has no image from camera {camera}")
            readings.append(Reading(source, now_ns, partial(_pixels, image, camera)))
        elif source == sources.OBJECTS:
            if (numbers := _entry(seen, "environment_state")) is None:
                raise InputError("the observation has no environment_state, which the policy needs")
            readings.append(Reading.of(source, now_ns, _numbers(numbers, "the environment_state")))
    return readings


def frame_readings(frames: object, cameras: Collection[str], now_ns: int) -> list[Reading]:
    """`cameras` are those that perception reads."""
    if not isinstance(frames, Mapping) or not all(
        isinstance(frame, RgbdFrame) for frame in frames.values()
    ):
        raise InputError("rgbd must map each camera's name to an RgbdFrame")
    if frames and not cameras:
        usual = PerceptionSettings().detector
        raise InputError(f"rgbd frames need a detector; set perception.detector, as to {usual}")
    if frames and not any(camera in frames for camera in cameras):
        raise InputError(
            f"rgbd has {', '.join(frames)}, but perception.cameras is {', '.join(cameras)}"
        )
    return [Reading.of(sources.rgbd(camera), now_ns, frame) for camera, frame in frames.items()]


def given_objects(objects: Objects) -> list[GivenObject]:
    """Copies, since an environment may write over its own arrays."""
    if isinstance(objects, Mapping):
        return [_given(str(name), value) for name, value in objects.items()]
    if isinstance(objects, Sequence) and all(isinstance(each, GivenObject) for each in objects):
        return [replace(o, pose=_numbers(o.pose, f"the pose of {o.name}")) for o in objects]
    raise InputError("objects must map each name to its pose, as {'cube': [0.5, 0.1, 0.02]} does")


def are_the_same(some: Sequence[GivenObject], others: Sequence[GivenObject]) -> bool:
    return len(some) == len(others) and all(
        one.name == other.name and np.array_equal(one.pose, other.pose)
        for one, other in zip(some, others, strict=True)
    )


def given_routes(candidates: Routes | Mapping[str, Any] | ArrayLike) -> Routes:
    if isinstance(candidates, Routes):
        return candidates
    fields = dict(candidates) if isinstance(candidates, Mapping) else {"paths": candidates}
    try:
        return Routes(**fields | {"paths": _numbers(fields.get("paths"), "the candidates")})
    except (TypeError, ValueError) as error:
        raise InputError(f"the candidates are wrong: {one_line(error)}") from error


def _given(name: str, value: Any) -> GivenObject:
    fields = dict(value) if isinstance(value, Mapping) else {"pose": value}
    pose = _numbers(fields.pop("pose", ()), f"the pose of {name}")
    try:
        return GivenObject(name, pose, **fields)
    except TypeError as error:
        raise InputError(f"the object {name} is wrong: {one_line(error)}") from error


def _entry(seen: Mapping[str, Any], key: str) -> Any:
    """Under our name for it, or LeRobot's."""
    return seen.get(key, seen.get(f"observation.{key}"))


def _numbers(value: Any, what: str) -> Floats:
    try:
        return np.asarray(value, float).copy()
    except (TypeError, ValueError):
        raise InputError(f"{what} must be numbers, got {str(value)[:60]!r}") from None


def _pixels(image: ArrayLike, camera: str) -> Pixels:
    pixels = np.array(image)
    if pixels.ndim != 3 or pixels.shape[2] != 3 or pixels.dtype != np.uint8:
        raise InputError(
            f"the image from camera {camera} is {pixels.dtype} of shape {pixels.shape}; expected "
            "uint8 RGB of shape (height, width, 3)"
        )
    return pixels
