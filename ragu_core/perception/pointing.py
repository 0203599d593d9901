"""Which whole object a pointed pixel belongs to.

From a point, a segmenter offers a label, the tin that it is on, and the heap that the tin is in.
Each is outlined again from its own box, and judged by how much it looks like one object.
"""

import cv2
import numpy as np

from ragu_core.arrays import Floats, Mask
from ragu_core.perception.cloud import Cloud, box_of
from ragu_core.perception.outlined import Shape
from ragu_core.perception.things import Thing, Things

SPOT_WORDS = ("spot", "place", "point")
_LARGEST_M = 0.7
_SLACK_PX, _SPOT_PX = 2, 5
_SAME_SURFACE_M = 0.01
_RAISED_M = 0.015
_FLUSH_M = 0.006
_LARGEST_FLUSH_M = 0.35
# Log odds, fitted on real frames: for the segmenter's two scores, for each e-fold of area, for an
# outline with no edge in the depth, and for each metre of doubt about the shape.
_WEIGHTS = np.array([6.6, 2.6, 4.0, -5.0, -140.0])


def thing_at(pixel: Floats, things: Things) -> Thing | None:
    """None if the pixel is on no object, as on bare table."""
    masks, scores = things.outline(pixel)
    boxes = [(box_of(mask), score) for mask, score in zip(masks, scores, strict=True) if mask.any()]
    # A thing of many parts, such as a toy, may be whole only in the depth.
    for solid in things.standing:
        if np.abs(solid.pixels - pixel).max(axis=1).min() < _SLACK_PX:
            boxes.append((solid.box, 0.0))
    near = _patch(pixel, _SLACK_PX, things.cloud)
    best, best_odds = None, -np.inf
    for box, score in boxes:
        thing = things.in_box(box)
        if not thing or not (thing.mask & near).any() or _is_table(thing, things.cloud):
            continue
        signs = [
            score,
            -np.log(1.005 - thing.wholeness),
            np.log(thing.mask.sum()),
            _attached(thing.mask, things.cloud),
            thing.shape.doubt_m if thing.shape else 0.1,
        ]
        if (odds := _WEIGHTS @ signs) > best_odds:
            best, best_odds = thing, odds
    return best


def spot_at(pixel: Floats, cloud: Cloud) -> Thing:
    """The patch of surface at a pixel, as a thing with no height."""
    mask = _patch(pixel, _SPOT_PX, cloud)
    if not (kept := mask & np.isfinite(cloud.points[..., 2])).any():
        return Thing(mask, 1.0, None)
    points = cloud.points[kept]
    middle = np.median(points, axis=0)
    doubt_m = float(np.linalg.norm(points - middle, axis=1).mean())
    return Thing(mask, 1.0, Shape(kept, points, middle, middle, None, doubt_m))


def _patch(pixel: Floats, radius_px: int, cloud: Cloud) -> Mask:
    nothing = np.zeros(cloud.on_robot.shape, np.uint8)
    return cv2.circle(nothing, np.round(pixel).astype(int).tolist(), radius_px, (1,), -1) > 0


def _is_table(thing: Thing, cloud: Cloud) -> bool:
    if not thing.shape or not thing.size_m:
        return bool(thing.mask.mean() > 0.3)
    is_flush = np.median(thing.shape.points[:, 2]) < cloud.table_height_m + _FLUSH_M
    return thing.size_m > (_LARGEST_FLUSH_M if is_flush else _LARGEST_M)


def _attached(mask: Mask, cloud: Cloud) -> float:
    """The share of the mask's outline across which a raised surface carries on."""
    ranges_m, step = cloud.ranges_m, np.ones((3, 3), np.uint8)
    inner = cv2.erode(mask.astype(np.uint8), step) > 0
    outer = cv2.dilate(mask.astype(np.uint8), step)
    ring = (cv2.dilate(outer, step) > outer) & np.isfinite(ranges_m)
    beside_m = cv2.dilate(np.where(inner, np.nan_to_num(ranges_m), 0), step, iterations=3)
    carries_on = np.abs(ranges_m - beside_m)[ring] < _SAME_SURFACE_M
    is_raised = cloud.points[ring, 2] > cloud.table_height_m + _RAISED_M
    return float((carries_on & is_raised).sum() / max(ring.sum(), 1))
