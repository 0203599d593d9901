"""One place, with its uncertainty, from any number of cameras' sightings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from operator import attrgetter

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.perception.lifting import grasp_heading
from ragu_core.perception.locator import NotFoundError, ObjectEstimate, Sighting
from ragu_core.perception.references import Reference

# A depth camera's error: its calibration's shift, and its turn over the range.
_SIGMA_M, _SIGMA_PER_M = 0.004, 0.006
_BOX_CENTRE_SIGMA_M = 0.015
_MIN_PARALLAX_RAD = 0.2


@dataclass(frozen=True)
class Fix:
    """A point that several cameras agree on."""

    point_m: Floats
    sigma_m: float
    sightings: tuple[Sighting, ...]
    """Those that agree, the surest first."""
    heading_rad: float | None = None
    """The direction in which the fingers should close there, if it matters."""


def estimate_from(
    reference: Reference,
    sightings: Sequence[Sighting],
    max_disagreement_m: float,
    table_height_m: float,
) -> ObjectEstimate:
    """One object, from one sighting of it by each camera."""
    if not (with_depth := [sighting for sighting in sightings if sighting.points is not None]):
        if not (fix := triangulate(sightings, max_disagreement_m)):
            cause = "with no depth it takes two cameras that agree, from different sides"
            raise NotFoundError(f"no {reference} found: {cause}")
        # The rays meet half-way up an object that stands on the table.
        up = np.array([0, 0, max(fix.point_m[2] - table_height_m, 0)])
        base = np.array([*fix.point_m[:2], table_height_m])
        sigma_m = fix.sigma_m
        return ObjectEstimate(base + up, base + 2 * up, sigma_m, sigma_m, sightings=fix.sightings)
    middle = fuse(with_depth, attrgetter("middle_m"), max_disagreement_m)
    top = fuse(with_depth, attrgetter("top_m"), max_disagreement_m)
    surest = middle.sightings[0]
    assert surest.points is not None
    return ObjectEstimate(
        middle.point_m,
        top.point_m,
        middle.sigma_m,
        top.sigma_m,
        surest.points,
        grasp_heading(surest.points),
        surest.rim_radius_m,
        # Cameras on two sides of a cabinet do not agree on its middle, and both are right.
        tuple(with_depth) if reference.form == "furniture" else middle.sightings,
    )


def fuse(
    sightings: Sequence[Sighting], point_of: Callable[[Sighting], Floats], max_disagreement_m: float
) -> Fix:
    """From sightings with depth. The largest group that agrees wins, and of two equal groups the
    one that the detector is surer of."""
    points = np.array([point_of(sighting) for sighting in sightings])
    agrees = np.linalg.norm(points[:, None] - points, axis=-1) <= max_disagreement_m
    group = agrees[_most_supported(agrees, sightings)]
    ranges_m = np.linalg.norm(points - [sighting.origin_m for sighting in sightings], axis=1)
    doubts_m = [sighting.doubt_m for sighting in sightings]
    weights = group / np.hypot(_SIGMA_M + _SIGMA_PER_M * ranges_m, doubts_m) ** 2
    point = weights @ points / weights.sum()
    spread2 = weights @ ((points - point) ** 2).sum(axis=1) / weights.sum()
    return Fix(point, float(np.sqrt(1 / weights.sum() + spread2)), _surest_first(sightings, group))


def triangulate(sightings: Sequence[Sighting], max_disagreement_m: float) -> Fix | None:
    """Where the rays of cameras with no depth meet; None unless two of them do."""
    across = np.array([np.eye(3) - np.outer(s.ray, s.ray) for s in sightings])
    origins = np.array([sighting.origin_m for sighting in sightings])

    def meeting(group: Sequence[int]) -> tuple[Floats, Floats]:
        """The point nearest those rays, and its distance from every ray."""
        matrices = across[list(group)]
        point = np.linalg.solve(
            matrices.sum(0), np.einsum("nij,nj->i", matrices, origins[list(group)])
        )
        return point, np.linalg.norm(np.einsum("nij,nj->ni", across, point - origins), axis=1)

    groups = [
        meeting((a, b))[1] <= max_disagreement_m / 2
        for a, b in combinations(range(len(sightings)), 2)
        if np.linalg.norm(np.cross(sightings[a].ray, sightings[b].ray)) > np.sin(_MIN_PARALLAX_RAD)
    ]
    if not (groups := [group for group in groups if group.sum() >= 2]):
        return None
    group = groups[_most_supported(np.array(groups), sightings)]
    point, misses = meeting(np.flatnonzero(group).tolist())
    sigma_m = float(np.hypot(_BOX_CENTRE_SIGMA_M, misses[group].mean()))
    return Fix(point, sigma_m, _surest_first(sightings, group))


def _most_supported(groups: np.ndarray, sightings: Sequence[Sighting]) -> int:
    return int((groups @ [1 + sighting.score / len(sightings) for sighting in sightings]).argmax())


def _surest_first(sightings: Sequence[Sighting], group: np.ndarray) -> tuple[Sighting, ...]:
    kept = (sighting for sighting, agrees in zip(sightings, group, strict=True) if agrees)
    return tuple(sorted(kept, key=lambda sighting: -sighting.score))
