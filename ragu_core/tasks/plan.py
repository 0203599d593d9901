"""What guidance follows: the stages of one step of a task."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.retrieval.routes import USUAL_SIGMA_M, Routes

_RETREAT_M = np.array([[0.0, 0.0, 0.0], [0.0, 0.0, 0.08]])
_LAST_CLIMB_M = 0.08


class Gripper(Enum):
    """What the gripper does during a stage."""

    OPEN = auto()
    CLOSED = auto()
    GRASP = auto()
    """Open on the way, and closed at the goal."""
    RELEASE = auto()
    """Closed on the way, and opened at the goal."""
    POLICY = auto()

    @property
    def opening(self) -> float:
        """Its command on the way to the goal."""
        return 0.0 if self in (Gripper.CLOSED, Gripper.RELEASE) else 1.0


class Until(Enum):
    """The test that ends a stage."""

    GRASPED = auto()
    """The fingers were told to close, and have met something."""
    RELEASED = auto()
    """They have opened near the goal. If they lose the object sooner, the grasp is tried again."""
    ARRIVED = auto()
    """The tool is on the goal."""
    CLEAR = auto()
    """The tool is near the goal, or has had time to get there."""
    AT_REST = auto()
    """The policy has moved the robot, and now keeps it still."""


class Work(Enum):
    """How to tell from a policy's own plan where it means to do a stage's work."""

    GRIP = auto()
    """Where it opens or closes the gripper."""
    PUSH = auto()
    """Where it comes down."""
    STROKE = auto()
    """Where it stops."""


@dataclass(frozen=True, eq=False)
class Goal:
    """The tool's pose at the end of a stage. Its position is the end of the stage's paths."""

    sigma_m: float = USUAL_SIGMA_M
    """How far the position is likely to be out."""
    heading_rad: float | None = None
    """The direction about the vertical in which the fingers close. None leaves it to the policy."""
    either_way: bool = True
    """Whether the opposite heading will do as well."""
    turn_rad: float | None = None
    """In place of a heading: how far the tool turns along the path, as a door's handle does.
    Zero keeps the heading with which it took hold."""
    is_steadied: bool = False
    """In place of either: the heading may drift, but no chunk may turn it far."""
    weights: Floats | None = None
    """(6,) how much each axis counts: x, y and z, then rotation about each. One holds an axis and
    zero frees it. None holds them all, but for an arm with too few joints, which may tilt."""


@dataclass(frozen=True, eq=False)
class Stage:
    """One motion of one arm."""

    name: str
    arm: int
    paths: Floats | None
    """(K, P, 3) candidate paths in the base frame, all with the same ends. None: the policy
    alone."""
    gripper: Gripper
    until: Until
    goal: Goal = Goal()
    in_contact: bool = False
    """Whether the tool slides or pulls something, and so has to keep to the path."""
    follows_start: tuple[float, float, float] = (0, 0, 0)
    """A stage starts where the one before really ended. This is the share of that shift, on each
    axis, by which its goal moves too."""
    work: Work | None = None
    """What a policy that can see the work may take over. None: it may not."""
    work_m: Floats | None = None
    """(N, 3) where that work is done, if not at the goal alone."""


@dataclass(frozen=True)
class Plan:
    """The stages of one step, in order. A later step is planned when its turn comes, since an
    earlier one may uncover or move its objects."""

    stages: tuple[Stage, ...]
    routes: Routes
    """What they were made from."""


def reach(routes: Routes, work: Work | None = Work.GRIP) -> Stage:
    """The first stage of a skill that grasps."""
    goal = Goal(routes.sigmas_m[0], routes.grasp_heading_rad)
    paths = routes.paths[:, 0]
    return Stage("reach", routes.arm, paths, Gripper.GRASP, Until.GRASPED, goal, work=work)


def stroke_goal(routes: Routes) -> Goal:
    """The goal of a stage in contact: the tool keeps its heading, or turns with a door."""
    if routes.grasp_heading_rad is None:
        return Goal(routes.sigmas_m[1])
    if routes.end_heading_rad is None:
        return Goal(routes.sigmas_m[1], is_steadied=True)
    return Goal(routes.sigmas_m[1], turn_rad=routes.end_heading_rad - routes.grasp_heading_rad)


def pushing(routes: Routes, work: Work | None) -> tuple[Stage, ...]:
    """The stages of a skill that pushes with closed fingers."""
    arm, stroke, goal = routes.arm, routes.paths[0, 1], stroke_goal(routes)
    behind = Goal(routes.sigmas_m[0], routes.grasp_heading_rad)
    closed, arrived = Gripper.CLOSED, Until.ARRIVED
    reaches, pushes = routes.paths[:, 0], routes.paths[:, 1]
    return (
        Stage("reach", arm, reaches, closed, arrived, behind, work=work, work_m=stroke),
        Stage("push", arm, pushes, closed, arrived, goal, True, work=work, work_m=stroke),
        retreat(routes, closed, in_contact=True),
    )


def retreat(routes: Routes, gripper: Gripper = Gripper.OPEN, in_contact: bool = False) -> Stage:
    """The last stage of a skill: straight up from where its work ended."""
    paths = np.tile(routes.paths[0, 1, -1] + _RETREAT_M, (len(routes.paths), 1, 1))
    keeps_heading = in_contact and routes.grasp_heading_rad is not None
    goal = Goal(routes.sigmas_m[1], is_steadied=keeps_heading)
    return Stage("retreat", routes.arm, paths, gripper, Until.CLEAR, goal, in_contact, (1, 1, 1))


def going_back(routes: Routes, last: Stage, start_m: Floats, heading_rad: float) -> Stage:
    """Between steps the tool goes back to where it began. There it hid nothing from the cameras,
    and it is the kind of pose that a policy starts from."""
    assert last.paths is not None
    end = last.paths[0, -1]
    height_m = max(end[2], start_m[2] - _LAST_CLIMB_M, routes.clear_height_m)
    above_start = [*start_m[:2], max(height_m, start_m[2])]
    paths = np.tile([end, [*end[:2], height_m], above_start, start_m], (len(last.paths), 1, 1))
    goal = Goal(heading_rad=heading_rad, either_way=False)
    return Stage("return", last.arm, paths, Gripper.OPEN, Until.CLEAR, goal)
