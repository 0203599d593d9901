"""Cutting up tracks that may hold no grasp, by the shape of the path: a reach, then a stroke."""

import math

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.carries import MIN_CARRY_M, carries, resample
from ragu_core.demos.recording import Track

_DENSE_POINTS = 200
_STRAIGHT_M = 0.015
_FIST_WITHIN_M = 0.1


def dense(track: Track) -> Floats:
    """(N, 3) the track's fingertips, evenly spaced."""
    return resample(track.fingertips_m, _DENSE_POINTS)


def pushes(track: Track) -> list[Floats]:
    """The push is the last straight run before the arm is furthest from where it began."""
    points = dense(track)
    end = furthest(points)
    return grasped(track) or cut(points, end - straight_run(points[end::-1]), end)


def grasped(track: Track) -> list[Floats]:
    """Fingers that close before the arm has gone anywhere are a fist, and hold nothing."""
    return [path for path in carries(track) if math.dist(path[0, 0], path[0, -1]) > _FIST_WITHIN_M]


def furthest(points: Floats) -> int:
    """The index of the point furthest from the first."""
    return int(np.linalg.norm(points - points[0], axis=1).argmax())


def straight_run(points: Floats) -> int:
    """The index of the first corner, found by splitting at the point furthest from the chord."""
    end = len(points) - 1
    while end > 1:
        chord, offsets = points[end] - points[0], points[: end + 1] - points[0]
        away = np.linalg.norm(np.cross(offsets, chord), axis=1) / max(np.linalg.norm(chord), 1e-9)
        if away.max() < _STRAIGHT_M:
            break
        end = int(away.argmax())
    return end


def cut(points: Floats, contact: int, end: int) -> list[Floats]:
    """One demo whose stroke runs between two indices, or none if that is too short."""
    stroke = points[contact : end + 1]
    if contact < 1 or np.linalg.norm(stroke - stroke[0], axis=1).max() < MIN_CARRY_M:
        return []
    return [np.stack([resample(points[: contact + 1]), resample(stroke)])]
