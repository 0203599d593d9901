"""What there is to see in 3D, whoever draws it. Everything is in the base frame, in metres."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.control.chunk import Chunk
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Capsules, Kinematics

Colour = tuple[int, int, int]
BODY: Colour = (214, 218, 226)
LEGEND: dict[str, Colour] = {
    "candidates": (170, 182, 205),
    "chosen": (0, 200, 70),
    "nominal": (40, 110, 255),
    "corrected": (255, 120, 0),
}
_MOST_CANDIDATES, _MOST_ROWS = 32, 25
# The URDF's capsules are padded for masking, and would hide the paths.
_SLIMMED = 0.7


@dataclass(frozen=True)
class Lines:
    """Segments that are drawn alike, such as the candidate paths."""

    name: str
    segments: Floats
    """(N, 2, 3); none if there is nothing to show."""
    width_m: float

    @property
    def colour(self) -> Colour:
        return LEGEND[self.name]


@dataclass(frozen=True)
class Picture:
    """All that the 3D view shows at one moment."""

    body: Capsules
    lines: tuple[Lines, ...]


class Painter:
    """Turns the graph's latest messages into a picture."""

    def __init__(self, robot: Robot) -> None:
        self._robot, self._kinematics = robot, Kinematics(robot)

    def picture(
        self, joints: Floats, routes: Routes | None, chunk: Chunk | None, chosen: int
    ) -> Picture:
        body = self._kinematics.capsules(joints)
        body = Capsules(body.starts, body.ends, _SLIMMED * body.radii)
        return Picture(body, tuple(self._lines(routes, chunk, chosen)))

    def _lines(self, routes: Routes | None, chunk: Chunk | None, chosen: int) -> Iterator[Lines]:
        nothing = np.empty((0, 2, 3))
        paths = routes.paths.reshape(len(routes.paths), -1, 3) if routes else nothing
        yield Lines("candidates", _segments(paths[:_MOST_CANDIDATES]), 0.0008)
        yield Lines("chosen", _segments(paths[max(chosen, 0) : chosen + 1]), 0.004)
        yield Lines("nominal", self._tools(chunk.nominal) if chunk else nothing, 0.005)
        moved = chunk and chunk.residual[:, ~self._robot.is_gripper].any()
        corrected = self._tools(chunk.nominal + chunk.residual) if chunk and moved else nothing
        yield Lines("corrected", corrected, 0.005)

    def _tools(self, rows: Floats) -> Floats:
        rows, arms = rows[:: 1 + len(rows) // _MOST_ROWS], range(len(self._robot.arms))
        return _segments(
            np.array([[self._kinematics.tool_position(r, a) for r in rows] for a in arms])
        )


def _segments(paths: Floats) -> Floats:
    return np.stack([paths[:, :-1], paths[:, 1:]], axis=2).reshape(-1, 2, 3)


def cylinders(body: Capsules) -> tuple[Floats, Floats, Floats]:
    """Each capsule's centre (N, 3), the turn (N, 4) wxyz from z to its axis, and its length."""
    axes = body.ends - body.starts
    lengths = np.linalg.norm(axes, axis=1)
    axes = np.where(axes[:, 2:] < 0, -axes, axes)  # a cylinder has no front
    turns = np.column_stack([lengths + axes[:, 2] + 1e-12, -axes[:, 1], axes[:, 0], 0 * lengths])
    return (body.starts + body.ends) / 2, turns / np.linalg.norm(turns, axis=1)[:, None], lengths
