"""Where things are: the interface that masks, depth alone and a user's own poses all stand behind.

Everything is in metres, in the robot's base frame, with z up.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ragu_core.arrays import Floats, Mask
from ragu_core.errors import RaguError
from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.references import Reference

Views = Mapping[str, tuple[RgbdFrame, Floats | None]]
"""By camera: a frame, and the robot's joints at that moment, or None if it has no model."""


class NotFoundError(RaguError):
    """These frames do not show an object of the task. Later ones may."""


class AmbiguousError(NotFoundError):
    """Several objects answer to the same words."""


@dataclass(frozen=True)
class Sighting:
    """One object, as one camera sees it."""

    camera: str
    score: float
    origin_m: Floats
    """(3,) the camera."""
    ray: Floats
    """(3,) the unit direction from there to the object."""
    box: Floats
    """(4,) left, top, right and bottom, in the frame's pixels."""
    points: Floats | None = None
    """(N, 3) the object's surface. None if the camera has no depth, and so are the rest."""
    as_measured: Floats | None = None
    """(M, 3) some of those before levelling, to compare a later frame with."""
    middle_m: Floats | None = None
    top_m: Floats | None = None
    doubt_m: float = 0.0
    """How unsure its shape leaves those two, over and above the camera's own error."""
    rim_radius_m: float | None = None
    mask: Mask | None = None
    """Its outline, if a segmenter drew one. It covers the whole frame, perhaps scaled down."""


@dataclass(frozen=True)
class ObjectEstimate:
    """Where one object is, from all that saw it."""

    middle_m: Floats
    """(3,) its middle, half-way between its base and its top."""
    top_m: Floats
    """(3,) the middle of its top or rim."""
    sigma_m: float
    """The uncertainty of `middle_m`."""
    top_sigma_m: float
    points: Floats | None = None
    """(N, 3) its surface, as far as that is known."""
    heading_rad: float | None = None
    """The direction across it, in which fingers should close. None if it is as wide as long."""
    rim_radius_m: float | None = None
    """If it is open at the top, as a bowl is: from `top_m` to the nearest part of the rim."""
    sightings: tuple[Sighting, ...] = ()
    """Those that agree, the surest first. Of furniture, all of them. Empty if it was given."""

    @property
    def base_from_object(self) -> Floats:
        """(4, 4) its pose: at its middle, with x along it and z up."""
        along = 0.0 if self.heading_rad is None else self.heading_rad - np.pi / 2
        pose = np.eye(4)
        pose[:2, :2] = [[np.cos(along), -np.sin(along)], [np.sin(along), np.cos(along)]]
        pose[:3, 3] = self.middle_m
        return pose


@dataclass(frozen=True)
class Findings:
    """A locator's answer for each object that it was asked for."""

    answers: Mapping[Reference, ObjectEstimate | NotFoundError]
    standing: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """(N, 3) the surfaces of everything on the table but the robot, for a map of obstacles."""

    def __getitem__(self, name: Reference | str) -> ObjectEstimate:
        """Raises NotFoundError, which says why not and what to do."""
        if isinstance(answer := self.answers[as_reference(name)], NotFoundError):
            raise answer
        return answer


class Locator(Protocol):
    """Finds objects. The same views and names always give the same answer."""

    def locate(self, views: Views, names: Sequence[Reference | str]) -> Findings:
        """Ask for a task's objects together, so that no thing answers to two names. This may take
        seconds. It raises InputError for a name or a pixel that no frame could ever satisfy."""

    def has_moved(self, estimate: ObjectEstimate, views: Views) -> bool:
        """Whether the object has left that place. This takes under a millisecond."""


def as_reference(name: Reference | str) -> Reference:
    return Reference(name) if isinstance(name, str) else name
