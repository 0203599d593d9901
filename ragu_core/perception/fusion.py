"""One waypoint, with its uncertainty, from any number of cameras' sightings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.perception.sighting import Sighting

# A depth camera's error: its calibration's shift, and its turn over the range.
_SIGMA_M, _SIGMA_PER_M = 0.004, 0.006
_BOX_CENTRE_SIGMA_M = 0.015
_MIN_PARALLAX_RAD = 0.2


@dataclass(frozen=True)
class Fix:
    point_m: Floats
    sigma_m: float
    sightings: tuple[Sighting, ...]
    """Those that agree, the surest first."""
    heading_rad: float | None = None
    """The direction in which the fingers should close there, if it matters."""


def fuse(
    sightings: Sequence[Sighting], point_of: Callable[[Sighting], Floats], max_disagreement_m: float
) -> Fix:
    """From sightings with depth. The largest group that agrees wins, and of two equal groups the
    one that the detector is surer of."""
    points = np.array([point_of(sighting) for sighting in sightings])
    agrees = np.linalg.norm(points[:, None] - points, axis=-1) <= max_disagreement_m
    group = agrees[_most_supported(agrees, sightings)]
    ranges_m = np.linalg.norm(points - [sighting.origin_m for sighting in sightings], axis=1)
    weights = group / (_SIGMA_M + _SIGMA_PER_M * ranges_m) ** 2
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
