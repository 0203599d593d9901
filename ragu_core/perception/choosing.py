"""Which of several objects a reference means, judged from where they are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ragu_core.arrays import Floats
from ragu_core.perception.camera import Calibration
from ragu_core.perception.locator import AmbiguousError, NotFoundError, ObjectEstimate
from ragu_core.perception.references import Qualifier, Reference

TABLE_WORDS = ("table", "counter", "countertop", "desk", "floor", "surface")
_CLEAR_M = 0.025  # by how much one object must fit better than the next
_SLACK_M = 0.03
_NEXT_TO_M = 0.25
_SAMPLES = 200

Candidates = Callable[[Reference], Sequence[ObjectEstimate]]
"""Everything that answers to a bare reference. Raises NotFoundError if nothing does."""


@dataclass(frozen=True)
class Viewpoint:
    """Whose left and front the words mean."""

    origin_m: Floats
    left: Floats
    """(3,) a level unit vector."""

    @classmethod
    def of(cls, calibration: Calibration | None) -> "Viewpoint":
        """A camera's or, with none, that of the robot's base as it looks along x."""
        if calibration is None:
            return cls(np.zeros(3), np.array([0.0, 1.0, 0.0]))
        left: Floats = -calibration.base_from_camera[:3, 0] * [1, 1, 0]
        if np.linalg.norm(left) < 0.5:  # the camera lies on its side
            left = np.cross([0, 0, 1], calibration.base_from_camera[:3, 2])
        return cls(calibration.base_from_camera[:3, 3], left / np.linalg.norm(left))

    @property
    def away(self) -> Floats:
        return np.cross(self.left, [0, 0, 1])

    def towards(self, side: str) -> Floats:
        """(3,) the direction that a qualifier such as `left` or `behind` names."""
        up = np.array([0.0, 0.0, 1.0])
        return {
            **dict.fromkeys(("left", "left-of"), self.left),
            **dict.fromkeys(("right", "right-of"), -self.left),
            **dict.fromkeys(("back", "behind"), self.away),
            **dict.fromkeys(("front", "in-front-of"), -self.away),
            "top": up,
            "bottom": -up,
        }[side]


@dataclass(frozen=True)
class Chooser:
    """Resolves references among the objects that one source knows of."""

    candidates: Candidates
    viewpoint: Viewpoint
    table_height_m: float

    def choose(self, reference: Reference) -> ObjectEstimate:
        """Raises NotFoundError unless exactly one object fits."""
        fitting = list(self.candidates(reference.bare))
        # "The left bowl on the stove" is the leftmost of those on the stove.
        for qualifier in sorted(reference.qualifiers, key=lambda each: not each.related):
            if not (fitting := self._narrowed(fitting, qualifier, reference)):
                raise NotFoundError(
                    f"no {reference} found: what looks like a {reference.words} is not clearly "
                    f"{qualifier}; point at it, as in 'the thing at 412,230'"
                )
        index, count = reference.member or (0, 1)
        if len(fitting) > count:
            raise AmbiguousError(
                f"{len(fitting)} things could be the {reference}; say which, as in 'the left "
                f"{reference.words}', or point at it, as in 'the thing at 412,230'"
            )
        if len(fitting) < count:
            raise NotFoundError(f"only {len(fitting)} {reference} found, of {count}")
        return sorted(fitting, key=lambda each: -each.middle_m @ self.viewpoint.left)[index]

    def _narrowed(
        self, objects: list[ObjectEstimate], qualifier: Qualifier, reference: Reference
    ) -> list[ObjectEstimate]:
        kind, count = qualifier.kind, (reference.member or (0, 1))[1]
        if kind == "any":
            return objects[:count]
        if not qualifier.related:
            if len(objects) == count:
                return objects if self._are_on_that_side(objects, kind) else []
            return _best(objects, self._ranks_m(objects, kind), count)
        if kind == "on" and qualifier.related[0].words in TABLE_WORDS:
            return [each for each in objects if _base_m(each) < self.table_height_m + _SLACK_M]
        try:
            others = [self.choose(other) for other in qualifier.related]
        except NotFoundError:
            # In "take the block from the shelf", the shelf matters only if there are two blocks.
            if len(objects) == count and kind in ("on", "in", "part-of"):
                return objects
            raise
        objects = [each for each in objects if not any(_is_same(each, o) for o in others)]
        if kind == "next-to":
            gaps_m = [_gap_m(each, others[0]) for each in objects]
            near = [each for each, gap in zip(objects, gaps_m, strict=True) if gap < _NEXT_TO_M]
            return _best(near, [gap for gap in gaps_m if gap < _NEXT_TO_M], count)
        if kind == "between":
            objects = [each for each in objects if _is_between(each, *others)]
            middle_m = (others[0].middle_m + others[1].middle_m) / 2
            return _best(objects, [_apart_m(each.middle_m, middle_m) for each in objects], count)
        return [each for each in objects if self._holds(each, kind, others[0])]

    def _are_on_that_side(self, objects: list[ObjectEstimate], kind: str) -> bool:
        """With no other to compare it with, "the left cup" may be one that was not seen."""
        if kind not in ("left", "right"):
            return False
        side, origin_m = self.viewpoint.towards(kind), self.viewpoint.origin_m
        return all((each.middle_m - origin_m) @ side > 0 for each in objects)

    def _ranks_m(self, objects: list[ObjectEstimate], kind: str) -> list[float]:
        """The smallest fits best."""
        middles = np.array([each.middle_m for each in objects])
        if kind == "middle":
            return list(np.linalg.norm(middles[:, None] - middles, axis=-1).sum(axis=1))
        if kind in ("largest", "smallest"):
            sizes = [np.linalg.norm(np.ptp(_surface(each), axis=0)) for each in objects]
            return [float(-size if kind == "largest" else size) for size in sizes]
        return list(-middles @ self.viewpoint.towards(kind))

    def _holds(self, thing: ObjectEstimate, kind: str, other: ObjectEstimate) -> bool:
        if kind == "under":
            return self._holds(other, "on", thing)
        if kind == "part-of":
            return _gap_m(thing, other) < _SLACK_M
        if kind in ("on", "in"):
            # People say both "on the plate" and "in the plate", so either will do.
            is_higher = _base_m(thing) > _base_m(other) - _SLACK_M / 2
            return is_higher and _is_over(thing.middle_m, other)
        offset_m = (thing.middle_m - other.middle_m) * [1, 1, 0]
        along_m = offset_m @ self.viewpoint.towards(kind)
        return bool(along_m > max(_CLEAR_M, float(np.linalg.norm(offset_m)) / 2))


def _best(objects: list[ObjectEstimate], ranks_m: list[float], count: int) -> list[ObjectEstimate]:
    """The `count` of the lowest rank, and any that come too near them to tell."""
    if len(objects) <= count:
        return objects
    worst_m = sorted(ranks_m)[count - 1] + _CLEAR_M
    return [each for each, rank in zip(objects, ranks_m, strict=True) if rank < worst_m]


def _surface(estimate: ObjectEstimate) -> Floats:
    points = estimate.middle_m[None] if estimate.points is None else estimate.points
    return points[:: 1 + len(points) // _SAMPLES]


def _base_m(estimate: ObjectEstimate) -> float:
    return float(2 * estimate.middle_m[2] - estimate.top_m[2])


def _apart_m(one: Floats, other: Floats) -> float:
    return float(np.linalg.norm((one - other)[:2]))


def _gap_m(one: ObjectEstimate, other: ObjectEstimate) -> float:
    return float(KDTree(_surface(one)).query(_surface(other))[0].min())


def _is_same(one: ObjectEstimate, other: ObjectEstimate) -> bool:
    return bool(np.allclose(one.middle_m, other.middle_m, atol=1e-3))


def _is_over(point_m: Floats, other: ObjectEstimate) -> bool:
    """Whether the point lies within the other's outline, seen from above."""
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    directions = np.stack([np.cos(angles), np.sin(angles)])
    reaches_m = (_surface(other)[:, :2] @ directions).max(axis=0)
    is_inside = (point_m[:2] @ directions < reaches_m).all()
    return bool(is_inside) or _apart_m(point_m, other.top_m) < _SLACK_M


def _is_between(thing: ObjectEstimate, one: ObjectEstimate, other: ObjectEstimate) -> bool:
    """Whether the two lie on opposite sides of it, at more than a right angle."""
    return bool((one.middle_m - thing.middle_m)[:2] @ (other.middle_m - thing.middle_m)[:2] < 0)
