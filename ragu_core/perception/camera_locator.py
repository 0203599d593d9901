"""The locator that looks through cameras: each finds the objects, and their views are fused."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.choosing import TABLE_WORDS, Chooser, Viewpoint
from ragu_core.perception.fusion import estimate_from
from ragu_core.perception.locator import (
    AmbiguousError,
    Findings,
    NotFoundError,
    ObjectEstimate,
    Sighting,
    Views,
    as_reference,
)
from ragu_core.perception.motion import has_moved
from ragu_core.perception.references import Reference
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Capsules, Kinematics
from ragu_core.settings import PerceptionSettings

NO_BODY = Capsules(np.empty((0, 3)), np.empty((0, 3)), np.empty(0))


@dataclass(frozen=True)
class Seen:
    """What one camera shows."""

    sightings: Mapping[Reference, Sequence[Sighting] | str]
    """For each bare reference: all that answer to it, the likeliest first, or why none does."""
    standing: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """(N, 3) the surfaces of everything on the table but the robot."""


class Finder(Protocol):
    """A way to find objects in one frame."""

    def check(self, reference: Reference, frame: RgbdFrame) -> None:
        """Raises InputError for words that it could never find."""

    def find(
        self,
        camera: str,
        frame: RgbdFrame,
        body: Capsules,
        references: Sequence[Reference],
        several: Collection[Reference],
    ) -> Seen:
        """The references are bare. Of those in `several`, the task expects more than one."""


class CameraLocator:
    """Finds objects in calibrated frames. Not thread-safe, except for `has_moved`."""

    def __init__(
        self,
        finder: Finder,
        settings: PerceptionSettings,
        robot: Robot | None,
        table_height_m: float,
    ) -> None:
        self._finder, self._settings, self._table_m = finder, settings, table_height_m
        self._kinematics = Kinematics(robot) if robot else None

    def locate(self, views: Views, names: Sequence[Reference | str]) -> Findings:
        references = [as_reference(name) for name in names]
        if not views:
            cause = "no camera has sent a calibrated frame"
            return Findings({r: NotFoundError(f"no {r} found: {cause}") for r in references})
        first = self._settings.camera_names()[0]
        seen = [
            self._look(camera, *view, references, may_point=camera == first)
            for camera, view in views.items()
        ]
        front = views[first] if first in views else next(iter(views.values()))
        viewpoint = Viewpoint.of(front[0].calibration)
        answers: dict[Reference, ObjectEstimate | NotFoundError] = {}
        for reference in references:
            try:
                answers[reference] = self._fused(reference, seen, viewpoint)
            except NotFoundError as error:
                answers[reference] = error
        return Findings(answers, np.concatenate([each.standing for each in seen]))

    def has_moved(self, estimate: ObjectEstimate, views: Views) -> bool:
        frames = {camera: frame for camera, (frame, _) in views.items()}
        return has_moved(estimate.sightings, frames)

    def _look(
        self,
        camera: str,
        frame: RgbdFrame,
        joints: Floats | None,
        references: list[Reference],
        may_point: bool,
    ) -> Seen:
        asked, unknown = dict[Reference, None](), dict[Reference, str]()
        mentioned = [other for reference in references for other in reference.mentioned()]
        for each in (other.bare for other in mentioned):
            is_landmark = all(each != reference.bare for reference in references)
            if each.pixel and may_point:
                check_pixel(each.pixel, frame, f"the image of camera {camera}")
            elif each.pixel or (is_landmark and each.words in TABLE_WORDS):
                continue
            else:
                try:
                    self._finder.check(each, frame)
                except InputError as error:
                    if not is_landmark:
                        raise
                    unknown[each] = str(error)
                    continue
            asked[each] = None
        body = NO_BODY
        if self._kinematics and joints is not None:
            body = self._kinematics.capsules(joints)
        several = {each.bare for each in mentioned if each != each.bare}
        seen = self._finder.find(camera, frame, body, list(asked), several)
        return Seen({**seen.sightings, **unknown}, seen.standing)

    def _fused(
        self, reference: Reference, seen: list[Seen], viewpoint: Viewpoint
    ) -> ObjectEstimate:
        chosen: list[Sighting] = []
        refusals: list[NotFoundError] = []
        for each in seen:
            if reference.bare not in each.sightings:
                continue
            try:
                chosen.append(self._chosen(reference, each, viewpoint))
            except AmbiguousError:
                raise  # another camera that sees only one of them does not settle it
            except NotFoundError as error:
                refusals.append(error)
        if not chosen:
            silent = NotFoundError(f"no {reference} found: the first camera has sent no frame")
            raise next(iter(refusals), silent)
        return self._estimate(reference, chosen)

    def _chosen(self, reference: Reference, seen: Seen, viewpoint: Viewpoint) -> Sighting:
        def sightings(bare: Reference) -> Sequence[Sighting]:
            found = seen.sightings.get(bare, "this camera was not asked for it")
            if isinstance(found, str):
                raise NotFoundError(f"no {bare} found: {found}")
            return found

        def candidates(bare: Reference) -> list[ObjectEstimate]:
            return [self._estimate(bare, [sighting]) for sighting in sightings(bare)]

        if reference == reference.bare and len(sightings(reference)) == 1:
            return sightings(reference)[0]
        return Chooser(candidates, viewpoint, self._table_m).choose(reference).sightings[0]

    def _estimate(self, reference: Reference, sightings: list[Sighting]) -> ObjectEstimate:
        return estimate_from(reference, sightings, self._settings.max_disagreement_m, self._table_m)


def check_pixel(pixel: tuple[int, int], frame: RgbdFrame, what: str) -> None:
    (column, row), (height, width) = pixel, frame.rgb.shape[:2]
    if not (0 <= column < width and 0 <= row < height):
        raise InputError(f"pixel {column},{row} is outside {what}, {width} by {height}")
