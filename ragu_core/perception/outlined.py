"""From an object's mask and the depth inside it to its middle, its top and how sure they are."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ragu_core.arrays import Floats, Mask
from ragu_core.perception.cloud import Cloud
from ragu_core.perception.lifting import grasp_point, length_of, top_point

_MIN_POINTS = 12
_MIN_SHARE_WITH_DEPTH = 0.15
_REACH_M = 1.5
_VOXEL_M = 0.012
_STRAY_M = 0.04
_ON_TABLE_M = 0.008
_RAISED_M = 0.025
_TOUCHING_M = 0.025
_CELL_M = 0.002
_MIN_RIM_RADIUS_M = 0.02
_HOLLOW_M = 0.012
_STANDING = 1 / 3  # its height over its length
_DOUBT_OF_UNSEEN = 0.1


@dataclass(frozen=True)
class Shape:
    """What the depth shows of one masked object."""

    kept: Mask
    """(H, W) the pixels whose depth is the object's own."""
    points: Floats
    middle_m: Floats
    top_m: Floats
    rim_radius_m: float | None
    doubt_m: float


def surface_of(mask: Mask, cloud: Cloud) -> Mask | None:
    """(H, W) the pixels whose depth is the masked object's own. None if there are too few."""
    # Depth along an outline often belongs to what is behind.
    inner = cv2.erode(mask.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    rows, columns = np.nonzero(inner if inner.sum() > mask.sum() / 3 else mask)
    points = cloud.points[rows, columns]
    heights_m = points[:, 2] - cloud.table_height_m
    good = (np.abs(points) < _REACH_M).all(axis=1) & (heights_m > -_RAISED_M)
    if good.sum() < max(_MIN_POINTS, _MIN_SHARE_WITH_DEPTH * len(points)):
        return None
    smooth = good & ~cloud.on_edge[rows, columns]
    if smooth.sum() > good.sum() / 2:
        good = smooth
    if np.median(heights_m[good]) > 2 * _ON_TABLE_M:
        good &= heights_m > _ON_TABLE_M
    good[good] = _connected(points[good])
    kept = np.zeros_like(mask)
    kept[rows[good], columns[good]] = True
    return kept if good.sum() >= _MIN_POINTS else None


def _connected(points: Floats) -> Mask:
    """(N,) the largest cluster, and the sizeable ones that holes in the depth part from it."""
    cells = ((points - points.min(axis=0)) / _VOXEL_M).astype(int)
    occupied = np.zeros(cells.max(axis=0) + 1, bool)
    occupied[tuple(cells.T)] = True
    labels = ndimage.label(occupied, np.ones((3, 3, 3)))[0][tuple(cells.T)]
    sizes = np.bincount(labels)
    main = labels == sizes.argmax()
    for label in np.flatnonzero(sizes > 0.05 * sizes.max()):
        if label != sizes.argmax():
            gap_m = KDTree(points[main][::4]).query(points[labels == label][::4])[0].min()
            # The near and far walls of a mug are both the mug's.
            if gap_m < _STRAY_M or sizes[label] > 0.25 * sizes.max():
                main |= labels == label
    return main


def shape_of(mask: Mask, cloud: Cloud) -> Shape | None:
    """None if the mask has too little depth to tell."""
    if (kept := surface_of(mask, cloud)) is None:
        return None
    points = cloud.points[kept]
    base_m, top = _base_m(mask, points, cloud), top_point(points)
    base_m = min(base_m, top[2]) if base_m > cloud.table_height_m else base_m
    top[2] = max(top[2], base_m)
    middle = grasp_point(points, base_m, cloud.origin_m)
    # Each way of finding the middle has shapes that fool it. How far they differ is the doubt.
    guesses = np.array([middle[:2], top[:2], _footprint_middle(points)])
    rim = _rim(mask, points, float(top[2]), cloud)
    if rim:
        # Where the depth has lost part of the rim, the outline alone is right.
        is_whole = np.linalg.norm(rim[0] - top[:2]) < _TOUCHING_M
        guesses[0] = rim[0]
        top[:2] = middle[:2] = (rim[0] + top[:2]) / 2 if is_whole else rim[0]
        middle[2] = (base_m + top[2]) / 2
    else:
        top[:2] = np.median(guesses, axis=0)
        # What lies flat may be bent, and is grasped on itself. What stands has one axis.
        if top[2] - base_m > _STANDING * length_of(points):
            middle = np.array([*top[:2], (base_m + top[2]) / 2])
    spread_m = np.linalg.norm(guesses - guesses.mean(axis=0), axis=1).max()
    unseen_m = (1 - kept.sum() / mask.sum()) * length_of(points) * _DOUBT_OF_UNSEEN
    return Shape(kept, points, middle, top, rim and rim[1], float(spread_m + unseen_m))


def _footprint_middle(points: Floats) -> Floats:
    degrees = cv2.minAreaRect(points[:, :2].astype(np.float32))[2]
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    axes = np.array([[cosine, sine], [-sine, cosine]])
    return np.quantile(points[:, :2] @ axes.T, [0.02, 0.98], axis=0).mean(axis=0) @ axes


def _base_m(mask: Mask, points: Floats, cloud: Cloud) -> float:
    """The height that it stands at: the table's, unless a surface is seen right under it."""
    lowest_m = float(np.quantile(points[:, 2], 0.02))
    if lowest_m < cloud.table_height_m + _RAISED_M:
        return cloud.table_height_m
    near, far = (cv2.dilate(mask.astype(np.uint8), np.ones((size, size))) > 0 for size in (5, 17))
    around = cloud.points[far & ~near]
    around = around[np.abs(around[:, 2] - lowest_m + _ON_TABLE_M) < 1.5 * _ON_TABLE_M]
    foot = points[points[:, 2] < lowest_m + _ON_TABLE_M]
    under = around[KDTree(foot[:, :2]).query(around[:, :2])[0] < _TOUCHING_M]
    if len(under) < 0.05 * (far & ~near).sum():
        return cloud.table_height_m
    return float(np.median(under[:, 2]))


def _rim(mask: Mask, points: Floats, top_m: float, cloud: Cloud) -> tuple[Floats, float] | None:
    """The middle (2,) and the radius of its opening, or None if it is not open at the top."""
    is_tall = top_m > max(cloud.table_height_m, points[:, 2].min()) + _HOLLOW_M
    if not (is_tall and (circle := _top_circle(mask, points, top_m, cloud))):
        return None
    middle, radius_m = circle
    pixel = cloud.calibration.project(np.array([*middle, top_m]))
    off_px = np.linalg.norm(cloud.calibration.project(points) - pixel, axis=1)
    inner = points[np.argsort(off_px)[: max(len(points) // 25, 3)]]
    highest = points[points[:, 2] > top_m - _HOLLOW_M / 2, :2]
    away = (middle - cloud.origin_m[:2]) / (np.linalg.norm(middle - cloud.origin_m[:2]) + 1e-9)
    is_open = (
        radius_m > _MIN_RIM_RADIUS_M
        and np.median(inner[:, 2]) < top_m - _HOLLOW_M
        and np.quantile(np.linalg.norm(highest - middle, axis=1), 0.1) > 0.6 * radius_m
        # The face of a box is cast in front of it, where nothing is.
        and np.quantile((points[:, :2] - middle) @ away, 0.02) < -0.25 * radius_m
        and not _has_a_crook(mask, cloud)
        and np.ptp(highest @ [-away[1], away[0]]) > radius_m
    )
    return circle if is_open else None


def _has_a_crook(mask: Mask, cloud: Cloud) -> bool:
    """Whether much bare table shows within its outline, as it does by a drill's grip."""
    hull = cv2.convexHull(cv2.findNonZero(mask.astype(np.uint8)))
    within = cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), hull, (1,)) > 0
    is_bare = cloud.points[within & ~mask, 2] < cloud.table_height_m + _HOLLOW_M
    return bool(is_bare.sum() > 0.12 * within.sum())


def _top_circle(
    mask: Mask, points: Floats, top_m: float, cloud: Cloud
) -> tuple[Floats, float] | None:
    """The middle (2,) and the radius of the largest circle in its outline at the height of its top.

    This needs no depth on the rim, where a sensor often has none, and leaves out handles.
    """
    if cloud.origin_m[2] < top_m + 0.05:
        return None
    hull = cv2.convexHull(cv2.findNonZero(mask.astype(np.uint8)))[:, 0]
    outline = cloud.cast(hull.astype(float), top_m)
    if np.ptp(outline, axis=0).max() > _REACH_M:
        return None
    away = points[:, :2].mean(axis=0) - cloud.origin_m[:2]
    away /= np.linalg.norm(away) + 1e-9
    axes = np.array([away, [-away[1], away[0]]])
    outline = outline @ axes.T
    # The outer wall is cast in front of the rim. Cut it off where the object begins.
    nearest_m = np.quantile(points[:, :2] @ away, 0.02)
    corner = outline.min(axis=0) - _CELL_M
    cells = np.round((outline - corner) / _CELL_M).astype(np.int32)
    region = cv2.fillConvexPoly(np.zeros(cells.max(axis=0)[::-1] + 2, np.uint8), cells, (1,))
    widest_m = 2 * _CELL_M * cv2.distanceTransform(region, cv2.DIST_L2, 5).max()
    nearest_m = min(nearest_m, outline[:, 0].max() - widest_m)
    region[:, : max(round((nearest_m - corner[0]) / _CELL_M), 0)] = 0
    room_m = _CELL_M * cv2.distanceTransform(region, cv2.DIST_L2, 5)
    cell = np.argwhere(room_m >= 0.9 * room_m.max()).mean(axis=0)[::-1]
    return (corner + _CELL_M * cell) @ axes, float(room_m.max())
