"""Deciding which solid is which object: from the whole frame, and where that fails, close up."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ragu_core.arrays import Floats, Pixels
from ragu_core.errors import RaguError
from ragu_core.perception.lifting import Solid, inside

if TYPE_CHECKING:
    from ragu_core.perception.detector import Detector

_ZOOMS = (1.6, 2.6, 1.2)  # a close-up's width over its solid's
_CLOSE_UP_DETAIL = 0.6
_MAX_CLOSE_UPS = 6
_SAME_OBJECT_OVERLAP = 0.5


class NotFoundError(RaguError):
    """This frame does not show an object of the task. A later one may."""


def find_objects(
    detector: "Detector", rgb: Pixels, solids: list[Solid], names: Sequence[str], min_score: float
) -> list[Solid]:
    """One solid for each name. No solid answers to two names: the surer one has it."""
    if not solids:
        raise NotFoundError(
            f"no {names[0]} found: the depth image shows nothing on the table; if there is "
            "something, check the camera's calibration"
        )
    sightings: list[tuple[float, int, Solid]] = []
    found: dict[int, Solid] = {}
    for (left, top, right, bottom), detail in _views(rgb, solids, found):
        detections = detector.detect(rgb[top:bottom, left:right], names, detail)
        for index, detection in enumerate(detections):
            if solid := inside(detection.box + np.array([left, top] * 2), solids):
                sightings.append((detection.score, index, solid))
        found.clear()
        for score, index, solid in sorted(sightings, key=lambda sighting: -sighting[0]):
            if score >= min_score and index not in found and not _among(solid, found):
                found[index] = solid
        if len(found) == len(names):
            return [found[index] for index in range(len(names))]
    missing = next(index for index in range(len(names)) if index not in found)
    scores = [s for s, index, solid in sightings if index == missing and not _among(solid, found)]
    raise NotFoundError(
        f"no {names[missing]} found: the detector's best score is {max(scores, default=0):.1f}, "
        f"and perception.min_score is {min_score:g}"
    )


def _views(
    rgb: Pixels, solids: list[Solid], found: dict[int, Solid]
) -> Iterator[tuple[list[int], float]]:
    """The whole frame, then close-ups of the solids that are not yet in `found`."""
    size = np.array(rgb.shape[1::-1])
    yield [0, 0, *size.tolist()], 1.0
    taken = 0
    for zoom in _ZOOMS:
        for solid in solids:
            if taken < _MAX_CLOSE_UPS and not _among(solid, found):
                taken += 1
                centre, half = (
                    solid.box.reshape(2, 2).mean(axis=0),
                    zoom * _sides(solid.box).max() / 2,
                )
                corners = np.clip([centre - half, centre + half], 0, size)
                yield corners.astype(int).ravel().tolist(), _CLOSE_UP_DETAIL


def _among(solid: Solid, found: dict[int, Solid]) -> bool:
    for other in found.values():
        shared = np.concatenate(
            [np.maximum(solid.box, other.box)[:2], np.minimum(solid.box, other.box)[2:]]
        )
        larger = max(_sides(solid.box).prod(), _sides(other.box).prod())
        if _sides(shared).prod() > _SAME_OBJECT_OVERLAP * larger:
            return True
    return False


def _sides(box: Floats) -> Floats:
    return np.maximum(box[2:] - box[:2], 0)
