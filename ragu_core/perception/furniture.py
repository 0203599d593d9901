"""How a drawer slides and a door swings, read from the outline of the cabinet's top.

The top is the one face that a camera above the table sees from every side.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ragu_core.arrays import Floats
from ragu_core.perception.fusion import fuse
from ragu_core.perception.locator import Findings, NotFoundError, ObjectEstimate
from ragu_core.perception.references import Reference

_CELL_M = 0.004
_TOP_M = 0.012
_THINNEST_BODY_CELLS = 13
_STICKS_OUT_M = 0.015
_MIN_POINTS = 12
_PUSH_ALONG, _PUSH_BELOW_TOP_M = 0.75, 0.022
_PUSH_FROM_M, _PUSH_TO_M = 0.055, 0.018
_ARC_POINTS = 12
_SLICE_M, _LONGEST_DRAWER_M, _HIDDEN_M = 0.01, 0.5, 0.06
_DRAWER_WIDTH_SHARE = 0.5
_RUN_UP_M, _FINGERTIP_M = 0.04, 0.008


@dataclass(frozen=True)
class Stroke:
    """How the fingertips move a drawer or a door."""

    points_m: Floats
    """(N, 3). Two points leave the way between them open."""
    heading_rad: float
    """The direction in which the fingers should close at the start."""
    turn_rad: float = 0.0
    """How far they turn about the vertical on the way."""
    sigmas_m: tuple[float, float] = (0.0, 0.0)
    """How unsure its ends are, once the cameras' strokes have been fused."""


@dataclass(frozen=True)
class OpenDrawer:
    """The part of a drawer that is out of its cabinet."""

    middle_m: Floats
    """(3,) the middle of its rim."""
    out: Floats
    """(3,) the direction in which it was pulled."""
    length_m: float


@dataclass(frozen=True)
class _Outline:
    centre_m: Floats  # (2,)
    normals: Floats  # (4, 2) one for each side
    halves_m: Floats  # (4,) from the centre to each side

    def beyond(self, points: Floats) -> Floats:
        """(N, 4) how far each point lies outside each side."""
        return (points[:, :2] - self.centre_m) @ self.normals.T - self.halves_m

    def sticking_out(self, points: Floats) -> Floats:
        return points[self.beyond(points).max(axis=1) > _STICKS_OUT_M]


def part_and_whole(named: Reference, part: str) -> tuple[Reference, Reference]:
    """What to locate for furniture as a task names it: its `part`, a handle or a door, and the
    body that this belongs to."""
    owners = [q.related[0] for q in named.qualifiers if q.kind == "part-of"]
    if owners:
        whole = replace(owners[0], form="furniture")
    else:
        whole = replace(named, words=named.words.removesuffix(" door"), form="furniture")
    noun = whole.words if named.words.split()[-1:] == ["door"] else named.words
    qualifiers = tuple(q for q in named.qualifiers if q.kind != "part-of")
    words = noun if noun == part else f"{noun} {part}"
    return replace(named, words=words, qualifiers=qualifiers, form="furniture"), whole


def agreed(
    found: Findings,
    references: Sequence[Reference],
    stroke_of: Callable[[Floats, Floats], Stroke | None],
    max_disagreement_m: float,
) -> Stroke:
    """The stroke that the cameras agree on. `stroke_of` takes the part's points and the body's."""
    part, whole = (found[reference] for reference in references)
    if not (part.sightings and whole.sightings):
        if part.points is None or whole.points is None:
            raise NotFoundError(f"give the sizes of the {references[0]} and the {references[1]}")
        if stroke := stroke_of(part.points, _filled(whole.points)):
            return replace(stroke, sigmas_m=(part.sigma_m, part.sigma_m))
        raise NotFoundError(f"the {references[0]} does not stand out from the {references[1]}")
    bodies, strokes = {seen.camera: seen.points for seen in whole.sightings}, dict[str, Stroke]()
    for sighting in part.sightings:
        points, body = sighting.points, bodies.get(sighting.camera)
        if points is not None and body is not None and (stroke := stroke_of(points, body)):
            strokes[sighting.camera] = stroke
    if not strokes:
        cause = "no depth image shows it stand out from the top"
        raise NotFoundError(f"no {references[0]} found: {cause}")
    usable = [sighting for sighting in part.sightings if sighting.camera in strokes]
    start = fuse(usable, lambda seen: strokes[seen.camera].points_m[0], max_disagreement_m)
    end = fuse(usable, lambda seen: strokes[seen.camera].points_m[-1], max_disagreement_m)
    surest = strokes[start.sightings[0].camera]
    points = surest.points_m
    shifts = np.linspace(start.point_m - points[0], end.point_m - points[-1], len(points))
    return replace(surest, points_m=points + shifts, sigmas_m=(start.sigma_m, end.sigma_m))


def pull(handle: Floats, cabinet: Floats, distance_m: float) -> Stroke | None:
    """From the handle's points (N, 3), straight out of the side that it is on."""
    if not (outline := _outline(cabinet)) or not (held := _grip(handle, outline)):
        return None
    grasp, heading_rad, side = held
    out = np.append(outline.normals[side], 0)
    return Stroke(np.array([grasp, grasp + distance_m * out]), heading_rad)


def swing_open(handle: Floats, body: Floats, angle_rad: float) -> Stroke | None:
    """From a shut door's handle (N, 3), round the hinge. That is taken to be upright, at the end
    of the door that is further from the handle."""
    if not (outline := _outline(body)) or not (held := _grip(handle, outline)):
        return None
    grasp, heading_rad, side = held
    out, across = outline.normals[side], outline.normals[(side + 1) % 4]
    half_width_m, aside_m = (
        outline.halves_m[(side + 1) % 4],
        (grasp[:2] - outline.centre_m) @ across,
    )
    if abs(aside_m) < half_width_m / 4:
        raise NotFoundError("the handle is in the middle of the door, so its hinge cannot be told")
    hinge = (
        outline.centre_m + outline.halves_m[side] * out - np.sign(aside_m) * half_width_m * across
    )
    turn_rad = -np.sign(aside_m) * angle_rad
    arc = complex(*grasp[:2] - hinge) * np.exp(1j * np.linspace(0, turn_rad, _ARC_POINTS))
    points = np.stack([hinge[0] + arc.real, hinge[1] + arc.imag, np.full(len(arc), grasp[2])], 1)
    return Stroke(points, heading_rad, float(turn_rad))


def push_in(handle: Floats, cabinet: Floats, standing: Floats) -> Stroke | None:
    """From just in front of an open drawer's handle (N, 3), until the drawer is shut."""
    if not (outline := _outline(cabinet)) or not (held := _grip(handle, outline)):
        return None
    side = held[2]
    if not (drawer := _drawer_on(side, outline, np.concatenate([cabinet, standing]))):
        raise NotFoundError("no open drawer found: it is shut already, or hidden")
    beyond_m = outline.beyond(handle)[:, side]
    tip = handle[beyond_m >= np.quantile(beyond_m, 0.97) - _SLICE_M]
    touch = np.array([*np.quantile(tip[:, :2], [0.05, 0.95], axis=0).mean(axis=0), 0.0])
    touch[2] = np.quantile(tip[:, 2], 0.9) - _PUSH_BELOW_TOP_M
    along_m = _FINGERTIP_M + np.array([_RUN_UP_M, 0, -drawer.length_m])
    return Stroke(touch + np.outer(along_m, drawer.out), heading_of(drawer.out) + np.pi / 2)


def open_drawer(cabinet: ObjectEstimate, standing: Floats) -> OpenDrawer | None:
    """The drawer that is furthest out. `standing` (N, 3) is all that the cameras see."""
    for sighting in cabinet.sightings:
        if sighting.points is None or not (outline := _outline(sighting.points)):
            continue
        points = np.concatenate([sighting.points, standing])
        if drawers := [found for side in range(4) if (found := _drawer_on(side, outline, points))]:
            return max(drawers, key=lambda drawer: drawer.length_m)
    return None


def swing_shut(door: Floats, body: Floats) -> Stroke | None:
    """From just behind an open door's points (N, 3), to where that spot is when it is shut."""
    outline = _outline(body)
    if not outline or len(leaf := outline.sticking_out(door)) < _MIN_POINTS:
        return None
    middle = leaf[:, :2].mean(axis=0)
    along = np.linalg.eigh(np.cov(leaf[:, :2].T))[1][:, -1]
    ends = middle + np.outer(np.quantile((leaf[:, :2] - middle) @ along, [0.01, 0.99]), along)
    near, tip = ends[np.argsort(outline.beyond(ends).max(axis=1))]
    reaches = outline.normals * outline.halves_m[:, None]
    corners = outline.centre_m + reaches + np.roll(reaches, 1, axis=0)
    at = int(np.linalg.norm(corners - near, axis=1).argmin())
    hinge, ajar = corners[at], tip - corners[at]
    # Of the two sides that meet at the hinge, the door shuts on the one that it is nearer.
    sides = corners[[at - 1, (at + 1) % 4]] - hinge
    sides /= np.linalg.norm(sides, axis=1, keepdims=True)
    shut, inward = sides[np.argsort(-sides @ ajar)]
    length_m = np.linalg.norm(ajar)
    behind = ((ajar @ inward) * shut - (ajar @ shut) * inward) / length_m
    height = np.quantile(leaf[:, 2], 0.97) - _PUSH_BELOW_TOP_M
    start = hinge + _PUSH_ALONG * ajar + _PUSH_FROM_M * behind
    end = hinge + _PUSH_ALONG * length_m * shut - _PUSH_TO_M * inward
    return Stroke(np.array([[*start, height], [*end, height]]), heading_of(shut))


def heading_of(direction: Floats) -> float:
    """The angle of a direction about the vertical."""
    return float(np.arctan2(direction[1], direction[0]))


def _grip(handle: Floats, outline: _Outline) -> tuple[Floats, float, int] | None:
    """Where to hold a handle (3,), the heading across it, and the side that it is on."""
    if len(proud := outline.sticking_out(handle)) < _MIN_POINTS:
        return None
    side = int(outline.beyond(proud).mean(axis=0).argmax())
    out = outline.normals[side]
    top = np.quantile(proud[:, 2], 0.9)
    across = np.array([-out[1], out[0]])
    low, high = np.quantile(proud[:, :2] @ np.stack([out, across], axis=1), [0.03, 0.97], axis=0)
    (length, width), middle = high - low, (low + high) / 2
    grasp = np.array([*(middle[0] * out + middle[1] * across), top - min(width, 0.03) / 2])
    return grasp, heading_of(across if length > width else out), side


def _drawer_on(side: int, outline: _Outline, points: Floats) -> OpenDrawer | None:
    """A drawer is nearly as wide as its cabinet, which tells it from its handle. It reaches as
    far as slices of that width follow each other."""
    out, across = outline.normals[side], outline.normals[(side + 1) % 4]
    half_width_m = outline.halves_m[(side + 1) % 4]
    beyond_m, aside_m = outline.beyond(points)[:, side], (points[:, :2] - outline.centre_m) @ across
    in_line = np.abs(aside_m) < half_width_m + _SLICE_M
    front_m = 0.0
    for from_m in np.arange(_STICKS_OUT_M, _LONGEST_DRAWER_M, _SLICE_M):
        if from_m > front_m + _HIDDEN_M:
            break
        here = in_line & (beyond_m >= from_m) & (beyond_m < from_m + _SLICE_M)
        if here.sum() < _MIN_POINTS:
            continue
        if (
            np.ptp(np.quantile(aside_m[here], [0.05, 0.95]))
            > 2 * half_width_m * _DRAWER_WIDTH_SHARE
        ):
            front_m = float(np.quantile(beyond_m[here], 0.5))
    if front_m < 2 * _STICKS_OUT_M:
        return None
    rim_m = np.quantile(points[in_line & (beyond_m > _STICKS_OUT_M) & (beyond_m < front_m), 2], 0.9)
    middle = outline.centre_m + (outline.halves_m[side] + front_m / 2) * out
    return OpenDrawer(np.append(middle, rim_m), np.append(out, 0), front_m)


def _filled(corners: Floats) -> Floats:
    """(N, 3) the top of a box that the user gave, as densely as a camera would see it."""
    centre, size, degrees = cv2.minAreaRect(corners[:, :2].astype(np.float32))
    x, y = np.meshgrid(*(np.arange(-side / 2, side / 2, _CELL_M / 2) for side in size))
    flat = complex(*centre) + (x + 1j * y).ravel() * np.exp(1j * np.radians(degrees))
    return np.stack([flat.real, flat.imag, np.full(len(flat), corners[:, 2].max())], axis=1)


def _outline(points: Floats) -> _Outline | None:
    """The rectangle round the top, less whatever is thin, such as a door."""
    top = points[points[:, 2] > np.quantile(points[:, 2], 0.9) - _TOP_M, :2]
    origin = top.min(axis=0) - _THINNEST_BODY_CELLS * _CELL_M
    cells = np.round((top - origin) / _CELL_M).astype(int)
    seen = np.zeros(cells.max(axis=0) + _THINNEST_BODY_CELLS, np.uint8)
    seen[tuple(cells.T)] = 1
    filled = cv2.morphologyEx(seen, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_THINNEST_BODY_CELLS,) * 2)
    body = np.argwhere(cv2.morphologyEx(filled, cv2.MORPH_OPEN, disc))
    if not len(body):
        return None
    centre, size, degrees = cv2.minAreaRect(body.astype(np.float32))
    angles = np.radians(degrees) + np.pi / 2 * np.arange(4)
    return _Outline(
        origin + _CELL_M * np.array(centre),
        np.stack([np.cos(angles), np.sin(angles)], axis=1),
        _CELL_M * np.tile(size, 2) / 2,
    )
