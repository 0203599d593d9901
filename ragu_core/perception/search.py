"""Deciding which solid is which object: from the whole frame, and where that fails, close up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ragu_core.arrays import Floats, Pixels
from ragu_core.perception.detector import Detector
from ragu_core.perception.lifting import Solid, inside

_ZOOMS = (1.6, 2.6, 1.2)  # a close-up's width over its solid's
_CLOSE_UP_DETAIL = 0.6
_MAX_CLOSE_UPS = 6
_SAME_OBJECT_OVERLAP = 0.5


class Match(NamedTuple):
    """A detection, with the solid that depth shows there."""

    score: float
    solid: Solid
    box: Floats
    """(4,) the detector's own, in the whole frame's pixels."""


Matches = dict[str, Match]


def search(
    detector: Detector, rgb: Pixels, solids: list[Solid], names: Sequence[str], min_score: float
) -> Matches:
    """The best score and solid for each name, which may fall short of `min_score`, or be missing.

    No solid answers to two names: the surer one has it.
    """
    sightings: list[tuple[str, Match]] = []
    matches: Matches = {}
    found: list[Solid] = []
    for (left, top, right, bottom), detail in _crops(rgb, solids, found):
        detections = detector.detect(rgb[top:bottom, left:right], names, detail)
        for name, detection in zip(names, detections, strict=True):
            if solid := inside(box := detection.box + np.array([left, top] * 2), solids):
                sightings.append((name, Match(detection.score, solid, box)))
        matches, found[:] = {}, []
        for name, match in sorted(sightings, key=lambda sighting: -sighting[1].score):
            if name not in matches and not _among(match.solid, found):
                matches[name] = match
                found += [match.solid] * (match.score >= min_score)
        # A zero-shot detector sees whatever it is asked for in a close-up.
        if len(found) == len(names) or detector.takes_any_words:
            break
    return matches


def _crops(
    rgb: Pixels, solids: list[Solid], found: list[Solid]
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


def _among(solid: Solid, others: list[Solid]) -> bool:
    for other in others:
        shared = np.concatenate(
            [np.maximum(solid.box, other.box)[:2], np.minimum(solid.box, other.box)[2:]]
        )
        larger = max(_sides(solid.box).prod(), _sides(other.box).prod())
        if _sides(shared).prod() > _SAME_OBJECT_OVERLAP * larger:
            return True
    return False


def _sides(box: Floats) -> Floats:
    return np.maximum(box[2:] - box[:2], 0)
