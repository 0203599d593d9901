"""Objects whose poses the user gives, from their own perception or an environment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.perception.choosing import Chooser, Viewpoint
from ragu_core.perception.lifting import grasp_heading
from ragu_core.perception.locator import (
    Findings,
    Locator,
    NotFoundError,
    ObjectEstimate,
    Views,
    as_reference,
)
from ragu_core.perception.references import Reference

_FURTHEST_M = 10.0
_MOVED_M = 0.01
_TALLEST_ASSUMED_M = 0.1
_GRID = np.array([at for at in product(np.linspace(-0.5, 0.5, 9), repeat=3) if 0.5 in np.abs(at)])
"""Points on the faces of a unit cube."""


@dataclass(frozen=True)
class GivenObject:
    """An object that the user has found, in metres, in the robot's base frame."""

    name: str
    pose: ArrayLike
    """Of its middle: a position (3,), that and a quaternion x, y, z, w (7,), or a matrix (4, 4)."""
    size_m: ArrayLike | None = None
    """(3,) along its own axes. With none, it is taken to reach down to the table, and to be at
    most 10 cm tall."""
    sigma_m: float = 0.005
    rim_radius_m: float | None = None
    """If it is open at the top, as a bowl is."""


class GivenLocator:
    """Answers from the objects last given. Names that were not given go to `fallback`, if any."""

    def __init__(self, table_height_m: float = 0.0, fallback: Locator | None = None) -> None:
        self._table_m, self._fallback = table_height_m, fallback
        self._objects: dict[str, list[ObjectEstimate]] = {}

    def give(self, objects: Mapping[str, ArrayLike] | Iterable[GivenObject]) -> None:
        """Replace all that was given before. Several objects may have one name."""
        if isinstance(objects, Mapping):
            objects = [GivenObject(name, pose) for name, pose in objects.items()]
        known: dict[str, list[ObjectEstimate]] = {}
        for each in objects:
            known.setdefault(_plain(each.name), []).append(_estimate(each, self._table_m))
        self._objects = known

    def locate(self, views: Views, names: Sequence[Reference | str]) -> Findings:
        known, references = self._objects, [as_reference(name) for name in names]

        def candidates(reference: Reference) -> list[ObjectEstimate]:
            if reference.pixel or _plain(reference.words) not in known:
                given = ", ".join(known) or "none"
                raise NotFoundError(f"no {reference} found: the objects given are {given}")
            return known[_plain(reference.words)]

        rest = [each for each in references if each.pixel or _plain(each.words) not in known]
        seen = Findings({})
        if self._fallback and views:
            seen = self._fallback.locate(views, rest)
        first = next((frame.calibration for frame, _ in views.values()), None)
        chooser, answers = Chooser(candidates, Viewpoint.of(first), self._table_m), {**seen.answers}
        for reference in references:
            if reference not in answers:
                try:
                    answers[reference] = chooser.choose(reference)
                except NotFoundError as error:
                    answers[reference] = error
        solids = [one.points for each in known.values() for one in each if one.points is not None]
        return Findings(answers, np.concatenate([seen.standing, *solids]))

    def has_moved(self, estimate: ObjectEstimate, views: Views) -> bool:
        if estimate.sightings:
            return bool(self._fallback and self._fallback.has_moved(estimate, views))
        places = (one.middle_m for each in self._objects.values() for one in each)
        return all(np.linalg.norm(place - estimate.middle_m) > _MOVED_M for place in places)


def _plain(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").replace("-", " ").split())


def _estimate(given: GivenObject, table_height_m: float) -> ObjectEstimate:
    middle, rotation = _pose_of(given)
    sigma_m, rim_m = given.sigma_m, given.rim_radius_m
    if given.size_m is None:
        up_m = np.clip(middle[2] - table_height_m, 0, _TALLEST_ASSUMED_M / 2)
        top = middle + np.array([0, 0, up_m])
        return ObjectEstimate(middle, top, sigma_m, sigma_m, rim_radius_m=rim_m)
    size = _numbers(given.size_m, f"the size of {given.name}")
    if size.shape != (3,) or not (size > 0).all():
        raise InputError(f"the size of {given.name} must be three lengths over zero, in metres")
    points = middle + (_GRID * size) @ rotation.T
    top = np.array([*middle[:2], points[:, 2].max()])
    return ObjectEstimate(middle, top, sigma_m, sigma_m, points, grasp_heading(points), rim_m)


def _pose_of(given: GivenObject) -> tuple[Floats, Floats]:
    pose = _numbers(given.pose, what := f"the pose of {given.name}")
    if pose.shape == (3,):
        return pose, np.eye(3)
    if pose.shape == (4, 4):
        return pose[:3, 3], pose[:3, :3]
    if pose.shape == (7,) and pose[3:].any():
        return pose[:3], Rotation.from_quat(pose[3:]).as_matrix()
    raise InputError(
        f"{what} has shape {pose.shape}; give x, y, z, or those and a unit quaternion, or a matrix"
    )


def _numbers(value: ArrayLike, what: str) -> Floats:
    try:
        numbers = np.array(value, float)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be numbers, got {str(value)[:60]!r}") from None
    if not (np.abs(numbers) < _FURTHEST_M).all():
        raise InputError(f"{what} must be finite and in metres, got {str(value)[:60]!r}")
    return numbers
