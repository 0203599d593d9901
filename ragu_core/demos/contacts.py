"""Cutting up tracks that may hold no grasp, by the shape of the path: a reach, then a stroke."""

import math

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.carries import MIN_CARRY_M, carries, resample
from ragu_core.demos.recording import Track

_DENSE_POINTS = 200
_STRAIGHT_M = 0.015
_ON_SURFACE_M = 0.02
_FIST_WITHIN_M = 0.1


def pulls(track: Track) -> list[Floats]:
    """The handle is where it was grasped or, if it was hooked, where the arm turned back."""
    points = resample(track.fingertips_m, _DENSE_POINTS)
    turn = _furthest(points)
    return _grasped(track) or _cut(points, turn, turn + _straight_run(points[turn:]))


def pushes(track: Track) -> list[Floats]:
    """The push is the last straight run before the arm is furthest from where it began."""
    points = resample(track.fingertips_m, _DENSE_POINTS)
    end = _furthest(points)
    return _grasped(track) or _cut(points, end - _straight_run(points[end::-1]), end)


def wipes(track: Track) -> list[Floats]:
    """The stroke runs from the first time on the surface to the last."""
    points = resample(track.fingertips_m, _DENSE_POINTS)
    low = np.flatnonzero(points[:, 2] < points[:, 2].min() + _ON_SURFACE_M)
    return _cut(points, int(low[0]), int(low[-1]))


def _grasped(track: Track) -> list[Floats]:
    """Fingers that close before the arm has gone anywhere are a fist, and hold nothing."""
    return [path for path in carries(track) if math.dist(path[0, 0], path[0, -1]) > _FIST_WITHIN_M]


def _furthest(points: Floats) -> int:
    return int(np.linalg.norm(points - points[0], axis=1).argmax())


def _straight_run(points: Floats) -> int:
    """The index of the first corner, found by splitting at the point furthest from the chord."""
    end = len(points) - 1
    while end > 1:
        chord, offsets = points[end] - points[0], points[: end + 1] - points[0]
        away = np.linalg.norm(np.cross(offsets, chord), axis=1) / max(np.linalg.norm(chord), 1e-9)
        if away.max() < _STRAIGHT_M:
            break
        end = int(away.argmax())
    return end


def _cut(points: Floats, contact: int, end: int) -> list[Floats]:
    stroke = points[contact : end + 1]
    if contact < 1 or np.linalg.norm(stroke - stroke[0], axis=1).max() < MIN_CARRY_M:
        return []
    return [np.stack([resample(points[: contact + 1]), resample(stroke)])]
