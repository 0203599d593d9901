"""What the depth images show to be in the way, as heights: an arm works from above, so whatever
lies under a surface counts as solid."""

from dataclasses import dataclass

import cv2
import numpy as np

from ragu_core.arrays import Floats, Mask

_CELL_M, _REACH_M = 0.015, 1.2
_CELLS = round(2 * _REACH_M / _CELL_M)
MAP_SHAPE = (_CELLS, _CELLS)
_MIN_POINTS = 3  # in a cell, so that a stray depth reading is no obstacle
_HAND_ABOVE_M, _HAND_RADIUS_M = 0.035, 0.1
_FINGERS_RADIUS_M = 0.045
_BLOCKED_M = 0.02  # a cell's width and the depth's error could account for less


@dataclass(frozen=True)
class Obstacles:
    """A map of heights round the robot's base."""

    heights_m: Floats
    """(cells, cells) the top of whatever stands on each patch of table, in the base frame."""

    @classmethod
    def seen(cls, points: Floats, table_height_m: float) -> "Obstacles":
        """From points (N, 3) that are not the robot's."""
        cells = _cells(points[in_reach := np.abs(points[:, :2]).max(axis=1) < _REACH_M])
        heights, counts = np.full(MAP_SHAPE, table_height_m, float), np.zeros(MAP_SHAPE)
        np.maximum.at(heights, cells, points[in_reach, 2])
        np.add.at(counts, cells, 1)
        return cls(np.where(counts >= _MIN_POINTS, heights, table_height_m))

    def intrusions(self, paths: Floats, load_radius_m: float, margin_m: float) -> Floats:
        """(...) how deep in an obstacle the hand, or what it holds, is at fingertips (..., 3)."""
        cells = _cells(paths)
        low = self._widened(max(load_radius_m, _FINGERS_RADIUS_M))[cells]
        high = self._widened(_HAND_RADIUS_M)[cells] - _HAND_ABOVE_M
        return np.maximum(np.maximum(low, high) + margin_m - paths[..., 2], 0)

    def blocked(self, paths: Floats) -> Mask:
        """(K,) which of the paths (K, phases, P, 3) would drive the hand into something. Round
        each waypoint stand the task's own objects, which do not count."""
        ends = np.vstack([paths[0, 0, 0], paths[0, :, -1]])
        from_ends = np.linalg.norm(paths[..., None, :2] - ends[:, :2], axis=-1).min(axis=-1)
        depths = self.intrusions(paths, load_radius_m=0, margin_m=0)
        return ((depths > _BLOCKED_M) & (from_ends > _HAND_RADIUS_M)).any(axis=(1, 2))

    def _widened(self, radius_m: float) -> Floats:
        size = 2 * round(radius_m / _CELL_M) + 1
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))
        return np.asarray(cv2.dilate(self.heights_m, disc), float)


def _cells(points: Floats) -> tuple[np.ndarray, np.ndarray]:
    cells = np.clip(((points[..., :2] + _REACH_M) / _CELL_M).astype(int), 0, _CELLS - 1)
    return cells[..., 0], cells[..., 1]
