"""Cutting out an object that the user shows, in a frame or in a picture of its own."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ragu_core.arrays import Pixels
from ragu_core.errors import InputError
from ragu_core.perception.camera import Calibration, RgbdFrame
from ragu_core.perception.camera_locator import NO_BODY, check_pixel
from ragu_core.perception.checker import cut_out
from ragu_core.perception.pointing import thing_at
from ragu_core.perception.remembering import Shown
from ragu_core.perception.segmenter import Segmenter
from ragu_core.perception.things import Things
from ragu_core.robot.kinematics import Capsules


def shown_at(
    name: str,
    frame: RgbdFrame,
    pixel: tuple[int, int] | None,
    segmenter: Segmenter,
    body: Capsules = NO_BODY,
    table_height_m: float = 0.0,
) -> Shown:
    """With no pixel, the object is the one in the middle."""
    height, width = frame.rgb.shape[:2]
    column, row = pixel or (width // 2, height // 2)
    check_pixel((column, row), frame, "the picture")
    with ThreadPoolExecutor(1) as worker:
        things = Things(frame, body, table_height_m, segmenter, worker)
    at = things.cloud.pixel_at((column, row))
    if not (thing := thing_at(at, things)):
        raise InputError(f"there is no object at {column},{row}; give --at a pixel on it")
    return Shown(name, cut_out(things.rgb, thing.mask), thing.size_m)


def as_frame(picture: Pixels) -> RgbdFrame:
    """A photograph from any camera. It has no depth, so its calibration is never used."""
    return RgbdFrame(picture, None, Calibration(np.eye(3), np.eye(4)))
