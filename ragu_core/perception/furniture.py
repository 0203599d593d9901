"""How a drawer slides and a door swings, read from the outline of the cabinet's top.

The top is the one face that a camera above the table sees from every side.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ragu_core.arrays import Floats

_CELL_M = 0.004
_TOP_M = 0.012
_THINNEST_BODY_CELLS = 13
_STICKS_OUT_M = 0.015
_MIN_POINTS = 12
_PUSH_ALONG, _PUSH_BELOW_TOP_M = 0.75, 0.022
_PUSH_FROM_M, _PUSH_TO_M = 0.055, 0.018


@dataclass(frozen=True)
class Stroke:
    start_m: Floats
    end_m: Floats
    heading_rad: float
    """The direction in which the fingers should close."""


@dataclass(frozen=True)
class _Outline:
    centre_m: Floats  # (2,)
    normals: Floats  # (4, 2) one for each side
    halves_m: Floats  # (4,) from the centre to each side

    def beyond(self, points: Floats) -> Floats:
        """(N, 4) how far each point lies outside each side."""
        return (points[:, :2] - self.centre_m) @ self.normals.T - self.halves_m

    def sticking_out(self, points: Floats) -> Floats:
        return points[self.beyond(points).max(axis=1) > _STICKS_OUT_M]


def pull(handle: Floats, cabinet: Floats, distance_m: float) -> Stroke | None:
    """From the handle's points (N, 3), straight out of the side that it is on."""
    outline = _outline(cabinet)
    if not outline or len(proud := outline.sticking_out(handle)) < _MIN_POINTS:
        return None
    out = outline.normals[outline.beyond(proud).mean(axis=0).argmax()]
    top = np.quantile(proud[:, 2], 0.9)
    across = np.array([-out[1], out[0]])
    low, high = np.quantile(proud[:, :2] @ np.stack([out, across], axis=1), [0.03, 0.97], axis=0)
    (length, width), middle = high - low, (low + high) / 2
    grasp = np.array([*(middle[0] * out + middle[1] * across), top - min(width, 0.03) / 2])
    closes = across if length > width else out
    return Stroke(grasp, grasp + distance_m * np.append(out, 0), _angle(closes))


def swing(door: Floats, body: Floats) -> Stroke | None:
    """From just behind an open door's points (N, 3), to where that spot is when it is shut."""
    outline = _outline(body)
    if not outline or len(leaf := outline.sticking_out(door)) < _MIN_POINTS:
        return None
    middle = leaf[:, :2].mean(axis=0)
    along = np.linalg.eigh(np.cov(leaf[:, :2].T))[1][:, -1]
    ends = middle + np.outer(np.quantile((leaf[:, :2] - middle) @ along, [0.01, 0.99]), along)
    near, tip = ends[np.argsort(outline.beyond(ends).max(axis=1))]
    reaches = outline.normals * outline.halves_m[:, None]
    corners = outline.centre_m + reaches + np.roll(reaches, 1, axis=0)
    at = int(np.linalg.norm(corners - near, axis=1).argmin())
    hinge, ajar = corners[at], tip - corners[at]
    # Of the two sides that meet at the hinge, the door shuts on the one that it is nearer.
    sides = corners[[at - 1, (at + 1) % 4]] - hinge
    sides /= np.linalg.norm(sides, axis=1, keepdims=True)
    shut, inward = sides[np.argsort(-sides @ ajar)]
    length_m = np.linalg.norm(ajar)
    behind = ((ajar @ inward) * shut - (ajar @ shut) * inward) / length_m
    height = np.quantile(leaf[:, 2], 0.97) - _PUSH_BELOW_TOP_M
    return Stroke(
        np.array([*(hinge + _PUSH_ALONG * ajar + _PUSH_FROM_M * behind), height]),
        np.array([*(hinge + _PUSH_ALONG * length_m * shut - _PUSH_TO_M * inward), height]),
        _angle(shut),
    )


def _outline(points: Floats) -> _Outline | None:
    """The rectangle round the top, less whatever is thin, such as a door."""
    top = points[points[:, 2] > np.quantile(points[:, 2], 0.9) - _TOP_M, :2]
    origin = top.min(axis=0) - _THINNEST_BODY_CELLS * _CELL_M
    cells = np.round((top - origin) / _CELL_M).astype(int)
    seen = np.zeros(cells.max(axis=0) + _THINNEST_BODY_CELLS, np.uint8)
    seen[tuple(cells.T)] = 1
    filled = cv2.morphologyEx(seen, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_THINNEST_BODY_CELLS,) * 2)
    body = np.argwhere(cv2.morphologyEx(filled, cv2.MORPH_OPEN, disc))
    if not len(body):
        return None
    centre, size, degrees = cv2.minAreaRect(body.astype(np.float32))
    angles = np.radians(degrees) + np.pi / 2 * np.arange(4)
    return _Outline(
        origin + _CELL_M * np.array(centre),
        np.stack([np.cos(angles), np.sin(angles)], axis=1),
        _CELL_M * np.tile(size, 2) / 2,
    )


def _angle(direction: Floats) -> float:
    return float(np.arctan2(direction[1], direction[0]))
