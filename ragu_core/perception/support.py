"""Telling an object from what it stands on, which may be a shelf or a plate and not the table."""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.perception.lifting import Solid, inside, solids

_RING_PX = 10
_LEVEL_M = 0.004
_MIN_LEVEL_SHARE = 0.25
_MIN_HEIGHT_M = 0.014
_NEARBY_M = 0.12


def off_its_support(solid: Solid, points: Floats, table_height_m: float) -> Solid:
    """`solid`, a part of a frame's points (H, W, 3), less the highest level that surrounds it."""
    box = solid.box.astype(int)
    left, top = np.maximum(box[:2] - _RING_PX, 0)
    patch = points[top : box[3] + _RING_PX, left : box[2] + _RING_PX]
    in_ring = np.ones(patch.shape[:2], bool)
    in_ring[box[1] - top : box[3] - top, box[0] - left : box[2] - left] = False
    core = _core(solid)
    in_ring &= np.linalg.norm(patch[..., :2] - np.median(core[:, :2], axis=0), axis=-1) < _NEARBY_M
    heights = patch[in_ring, 2]
    levels = np.arange(table_height_m, np.quantile(core[:, 2], 0.9) - _MIN_HEIGHT_M, _LEVEL_M / 2)
    on_level = np.abs(heights - levels[:, None]) < _LEVEL_M
    broad = np.flatnonzero(on_level.sum(axis=1) > _MIN_LEVEL_SHARE * len(heights))
    if not len(broad):
        return solid
    base_m = float(np.median(heights[np.abs(heights - levels[broad[-1]]) < 2 * _LEVEL_M]))
    if base_m < table_height_m + _LEVEL_M:
        return solid
    above = [Solid(s.points, s.pixels + np.array([left, top])) for s in solids(patch, base_m)]
    found = inside(solid.box, above, by=_middle_of(solid.box))
    return Solid(found.points, found.pixels, base_m) if found else solid


def _middle_of(box: Floats) -> Floats:
    return 0.75 * box + 0.25 * np.roll(box, 2)


def _core(solid: Solid) -> Floats:
    """The points in the middle of its box, or all of them if it is hollow there."""
    within = solid.within(_middle_of(solid.box))
    return solid.points[within] if within.any() else solid.points
