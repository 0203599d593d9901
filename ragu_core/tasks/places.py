"""Where on the table an object should end up, when a task names no container for it."""

import numpy as np
from scipy.spatial import KDTree

from ragu_core.arrays import Floats
from ragu_core.perception.choosing import TABLE_WORDS
from ragu_core.perception.locator import NotFoundError, ObjectEstimate
from ragu_core.perception.references import Reference
from ragu_core.tasks.skill import Layout
from ragu_core.tasks.step import Step

BESIDE = ("next-to", "left-of", "right-of", "in-front-of", "behind")
_GAP_M = 0.025
_UNKNOWN_RADIUS_M = 0.03
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES), np.zeros_like(_ANGLES)], axis=1)
_SAME_SIDE = np.cos(np.radians(35))
_TABLE_RINGS_M = np.arange(0.08, 0.33, 0.04)
_STANDS_OUT_M = 0.006
_STRAY_POINTS = 3


def is_table(reference: Reference | None) -> bool:
    return bool(reference and not reference.pixel and reference.words in TABLE_WORDS)


def moved_and_landmark(step: Step) -> tuple[Reference, ...]:
    """The references of a step that takes an object somewhere. The table needs no locating."""
    assert step.object
    assert step.destination
    return (step.object,) if is_table(step.destination) else (step.object, step.destination)


def base_height(estimate: ObjectEstimate, layout: Layout) -> float:
    """The height of what the object stands on."""
    return max(2 * estimate.middle_m[2] - estimate.top_m[2], layout.table_height_m)


def extent(estimate: ObjectEstimate, direction: Floats) -> float:
    """How far the object reaches from its middle along a level direction (3,). A camera sees one
    side, so the further of the two ways counts."""
    if estimate.points is None:
        return estimate.rim_radius_m or _UNKNOWN_RADIUS_M
    return float(np.quantile(np.abs((estimate.points - estimate.top_m) @ direction), 0.98))


def radius(estimate: ObjectEstimate) -> float:
    """The most that the object reaches from its middle, over the table."""
    return max(extent(estimate, direction) for direction in _DIRECTIONS[:12:2])


def free_spot(step: Step, layout: Layout) -> Floats:
    """(3,) on the surface, with room for the step's object: beside the destination as the step
    says, or anywhere near if that is the table. Of several, the nearest to the object."""
    thing, *landmarks = (layout.found[each] for each in moved_and_landmark(step))
    room_m = radius(thing) + _GAP_M
    if landmarks:
        spots = _spots_beside(landmarks[0], step.relation or "next-to", room_m, layout, thing)
    else:
        centre = np.array([*thing.top_m[:2], layout.table_height_m])
        spots = np.concatenate([centre + ring_m * _DIRECTIONS for ring_m in _TABLE_RINGS_M])
    standing = layout.found.standing
    others = standing[standing[:, 2] > spots[0, 2] + _STANDS_OUT_M]
    is_own = np.linalg.norm((others - thing.top_m)[:, :2], axis=1) < room_m - _GAP_M / 2
    is_own &= others[:, 2] > base_height(thing, layout) + _STANDS_OUT_M
    tree = KDTree(others[~is_own, :2])
    in_the_way = tree.query_ball_point(spots[:, :2], room_m - _GAP_M / 2, return_length=True)
    if not len(free := spots[in_the_way <= _STRAY_POINTS]):
        where = f"{(step.relation or '').replace('-', ' ')} the {step.destination}"
        raise NotFoundError(f"no room for the {step.object} {where}; clear a space there")
    return free[0]


def _spots_beside(
    landmark: ObjectEstimate, relation: str, room_m: float, layout: Layout, thing: ObjectEstimate
) -> Floats:
    """(N, 3) the best first."""
    if relation == "next-to":
        wanted: Floats = thing.top_m - landmark.top_m
        directions: Floats = _DIRECTIONS
    else:
        wanted = layout.viewpoint.towards(relation)
        directions = _DIRECTIONS[_DIRECTIONS @ wanted > _SAME_SIDE]
    directions = directions[np.argsort(-directions @ wanted, kind="stable")]
    centre = np.array([*landmark.top_m[:2], base_height(landmark, layout)])
    return np.array([centre + (extent(landmark, way) + room_m) * way for way in directions])
