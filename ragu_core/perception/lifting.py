"""From a box in the image to a point in the base frame."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ragu_core.arrays import Floats, Ints, Mask

_ABOVE_TABLE_M = 0.012
_VOXEL_M = 0.012
REACH_M = 1.2
_MAX_SOLIDS = 20
_MIN_POINTS = 50
_MAX_GRASP_RADIUS_M = 0.04
_PATCH_M = 0.006
_RIM_M = 0.02
_MIN_ASPECT = 1.3
_TABLE_BANDS_M = (0.03, 0.01)
_MIN_TABLE_SHARE = 0.1


@dataclass(frozen=True)
class Solid:
    """Something that stands on the table."""

    points: Floats
    """(N, 3) in the base frame."""
    pixels: Ints
    """(N, 2) the column and row of each."""
    base_m: float | None = None
    """The height of what it stands on, if that is not the table."""

    def within(self, box: Floats) -> Mask:
        columns, rows = ((self.pixels >= box[:2] - 1) & (self.pixels <= box[2:])).T
        return columns & rows

    @property
    def box(self) -> Floats:
        return np.concatenate([self.pixels.min(axis=0), self.pixels.max(axis=0) + 1]).astype(float)


def levelled(points: Floats, table_height_m: float) -> Floats:
    """A frame's points (H, W, 3), with the table put at its known height.

    A calibration is often a centimetre out, which is half the height of a banana.
    """
    sample, plane = points[::8, ::8].reshape(-1, 3), np.zeros(3)
    basis = np.column_stack([sample[:, :2], np.ones(len(sample))])
    for band_m in _TABLE_BANDS_M:
        near = np.abs(sample[:, 2] - table_height_m - basis @ plane) < band_m
        if near.mean() < _MIN_TABLE_SHARE:
            return points
        plane = np.linalg.lstsq(basis[near], sample[near, 2] - table_height_m, rcond=None)[0]
    return np.dstack([points[..., :2], points[..., 2] - points[..., :2] @ plane[:2] - plane[2]])


def solids(points: Floats, table_height_m: float) -> list[Solid]:
    """The separate things within reach in a frame's points (H, W, 3), largest first."""
    heights = points[..., 2] - table_height_m
    in_reach = (np.abs(points[..., 0]) < REACH_M) & (np.abs(points[..., 1]) < REACH_M)
    rows, columns = np.nonzero((heights > _ABOVE_TABLE_M) & (heights < REACH_M) & in_reach)
    if not len(rows):
        return []
    raised, pixels = points[rows, columns], np.stack([columns, rows], axis=1)
    cells = ((raised - raised.min(axis=0)) / _VOXEL_M).astype(int)
    occupied = np.zeros(cells.max(axis=0) + 1, bool)
    occupied[tuple(cells.T)] = True
    labels = ndimage.label(occupied, np.ones((3, 3, 3)))[0][tuple(cells.T)]
    sizes = np.bincount(labels)
    kept = [label for label in np.argsort(-sizes)[:_MAX_SOLIDS] if sizes[label] >= _MIN_POINTS]
    return [Solid(raised[labels == label], pixels[labels == label]) for label in kept]


def inside(box: Floats, candidates: list[Solid], by: Floats | None = None) -> Solid | None:
    """The part within `box` of the solid that best fits it, or best fits the box `by`.

    A box also takes in table and corners of neighbours, and a solid may be two things that touch.
    """

    def fit(solid: Solid) -> tuple[bool, float]:
        # A large neighbour that hides part of the object may fill more of the box than it does.
        count = solid.within(box if by is None else by).sum()
        return (count >= _MIN_POINTS, count**2 / len(solid.points))

    best = max(candidates, key=fit, default=None)
    if best is None or (boxed := best.within(box)).sum() < _MIN_POINTS:
        return None
    return Solid(best.points[boxed], best.pixels[boxed])


def surface_in(box: Floats, points: Floats) -> Solid | None:
    """All that a frame's points (H, W, 3) show in a box: for what is too flat to stand out."""
    left, top, right, bottom = np.maximum(box, 0).round().astype(int)
    rows, columns = np.nonzero(np.isfinite(points[top:bottom, left:right, 2]))
    pixels = np.stack([columns + left, rows + top], axis=1)
    return Solid(points[rows + top, columns + left], pixels) if len(rows) else None


def grasp_point(points: Floats, base_m: float, camera_m: Floats) -> Floats:
    """(3,) half-way up the middle of the object. A bent object's centroid may lie beside it."""
    lengthwise = np.abs((points[:, :2] - points[:, :2].mean(axis=0)) @ _axes(points)[1][:, -1])
    middle = points[lengthwise <= np.quantile(lengthwise, 0.25)]
    top = np.quantile(middle[:, 2], 0.95)
    # The camera sees the near side only. For a round object, the mean of what it sees lies
    # pi / 4 of the radius short of the centre.
    radius, seen = (top - base_m) / 2, middle.mean(axis=0)
    view = (seen - camera_m) / np.linalg.norm(seen - camera_m)
    centre = seen + np.pi / 4 * min(radius, _MAX_GRASP_RADIUS_M) * view
    return np.array([*centre[:2], base_m + radius])


def grasp_heading(points: Floats) -> float | None:
    """The direction across the object, or None if it is not clearly longer one way."""
    (narrow, long), axes = _axes(points)
    return float(np.arctan2(axes[1, 0], axes[0, 0])) if long > _MIN_ASPECT**2 * narrow else None


def length_of(points: Floats) -> float:
    """The object's longer extent on the table."""
    return float(np.ptp(points[:, :2] @ _axes(points)[1][:, -1]))


def _axes(points: Floats) -> tuple[Floats, Floats]:
    """Variances (2,) and directions (2, 2) of the outline from above, the narrow one first."""
    # One vote for each patch of table: the end nearer the camera has more pixels.
    # As complex numbers, pairs sort ten times faster.
    patches = np.unique(np.round(points[:, :2] / _PATCH_M) @ [1, 1j])
    return np.linalg.eigh(np.cov(patches.real, patches.imag, bias=True))


def top_point(points: Floats) -> Floats:
    """(3,) the middle of the object's top or rim."""
    top = np.quantile(points[:, 2], 0.97)
    rim = points[points[:, 2] > top - _RIM_M, :2]
    # The middle of its extent, since the side that faces the camera has most of the points.
    return np.array([*np.quantile(rim, [0.02, 0.98], axis=0).mean(axis=0), top])


def rim_radius(points: Floats, top: Floats) -> float | None:
    """From `top` to the nearest part of the rim, or None unless the object is open there."""
    rim = points[points[:, 2] > top[2] - _RIM_M / 3]
    nearest_m, furthest_m = np.quantile(np.linalg.norm((rim - top)[:, :2], axis=1), [0.1, 0.9])
    return float(nearest_m) if nearest_m > max(0.6 * furthest_m, _RIM_M) else None
