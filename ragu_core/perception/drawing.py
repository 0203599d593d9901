"""A picture of what was found, for a person to check."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ragu_core.arrays import Floats, Pixels
from ragu_core.errors import InputError
from ragu_core.files import replacing
from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.cloud import shrunk
from ragu_core.perception.locator import ObjectEstimate, Sighting
from ragu_core.perception.references import Reference

COLOURS = ((255, 0, 255), (0, 229, 255), (255, 214, 0), (0, 230, 118))
_LONGEST_PX, _TEXT_PX = 1280, 16
_SUFFIXES = (".png", ".jpg", ".jpeg")


def outline_of(sighting: Sighting, frame: RgbdFrame) -> Floats:
    """(N, 2) the corners of a polygon round the object, in the frame's pixels."""
    if sighting.mask is not None:
        found, _ = cv2.findContours(
            sighting.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        corners = cv2.approxPolyDP(max(found, key=cv2.contourArea), 1.0, closed=True)[:, 0]
        return (corners + 0.5) * frame.rgb.shape[1] / sighting.mask.shape[1]
    if sighting.points is not None:
        pixels = frame.calibration.project(sighting.points).astype(np.float32)
        return np.asarray(cv2.convexHull(pixels)[:, 0], float)
    return sighting.box[[[0, 1], [2, 1], [2, 3], [0, 3]]]


def picture_of(
    camera: str,
    frame: RgbdFrame,
    objects: Mapping[Reference, ObjectEstimate],
    *,
    waypoints: Sequence[Floats] = (),
    paths: Sequence[Floats] = (),
    caption: Sequence[str] = (),
) -> Pixels:
    """The frame with each object's outline, the waypoints (3,) and the paths (P, 3)."""
    picture = Image.fromarray(shrunk(frame.rgb, _LONGEST_PX))
    pen, font = ImageDraw.Draw(picture, "RGBA"), ImageFont.load_default(_TEXT_PX)
    scale = picture.width / frame.rgb.shape[1]

    def corners(pixels: Floats) -> list[float]:
        return list((scale * np.nan_to_num(pixels)).clip(-1e4, 1e4).ravel())

    for path in paths:
        pen.line(corners(frame.calibration.project(path)), (255, 255, 255, 150), 2)
    for index, (reference, estimate) in enumerate(objects.items()):
        colour = COLOURS[index % len(COLOURS)]
        for sighting in (each for each in estimate.sightings if each.camera == camera):
            outline = corners(np.tile(outline_of(sighting, frame), (2, 1)))
            pen.polygon(outline[: max(len(outline) // 2, 4)], (*colour, 60))
            pen.line(outline, colour, 2)
            label = f"{reference} \N{PLUS-MINUS SIGN}{100 * estimate.sigma_m:.0f} cm"
            left = min(scale * sighting.box[0], picture.width - font.getlength(label) - 2)
            top = max(scale * sighting.box[1] - _TEXT_PX - 6, 0)
            pen.text((left, top), label, colour, font, stroke_width=2, stroke_fill="black")
    for point in waypoints:
        x, y = corners(frame.calibration.project(point))
        pen.ellipse((x - 5, y - 5, x + 5, y + 5), "white", "black", 2)
    return np.vstack([_banner(caption, picture.width), np.asarray(picture)])


def _banner(lines: Sequence[str], width_px: int) -> Pixels:
    font, rows = ImageFont.load_default(_TEXT_PX), []
    for line in lines:
        rows.append("")
        for word in line.split():
            if rows[-1] and font.getlength(f"{rows[-1]} {word}") > width_px - _TEXT_PX:
                rows.append("")
            rows[-1] += f" {word}"
    banner = Image.new("RGB", (width_px, len(rows) * (_TEXT_PX + 6)))
    for index, row in enumerate(rows):
        ImageDraw.Draw(banner).text((2, 2 + index * (_TEXT_PX + 6)), row, "white", font)
    return np.asarray(banner, np.uint8).reshape(-1, width_px, 3)


def check_picture_path(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot save a picture as {path}; name it .png or .jpg")


def save_pictures(pictures: Sequence[Pixels], path: Path) -> None:
    """One under the other."""
    width = max(each.shape[1] for each in pictures)
    padded = [np.pad(each, ((0, 0), (0, width - each.shape[1]), (0, 0))) for each in pictures]
    with replacing(path) as scratch:
        Image.fromarray(np.vstack(padded)).save(scratch)
