"""Take hold of a handle, and pull a drawer out or swing a door open."""

from functools import partial

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.categories import Category
from ragu_core.demos.contacts import cut, dense, furthest, grasped, straight_run
from ragu_core.demos.recording import Track
from ragu_core.perception import furniture
from ragu_core.perception.references import Reference
from ragu_core.retrieval.routes import Routes
from ragu_core.tasks.plan import Gripper, Stage, Until, Work, reach, retreat, stroke_goal
from ragu_core.tasks.skill import Layout, Skill
from ragu_core.tasks.step import Step, Wording
from ragu_core.tasks.waypoints import Waypoints

_VERBS = "open, pull open, slide open, swing open, draw open, pull out, slide out, draw out"
_HARDLY_MOVED_M = 0.03


def pulls(track: Track) -> list[Floats]:
    """The handle is where it was grasped or, if it was hooked, where the arm turned back."""
    points = dense(track)
    turn = furthest(points)
    return grasped(track) or cut(points, turn, turn + straight_run(points[turn:]))


class Open(Skill):
    """A grasp of the handle, then a straight pull or an arc about the hinge."""

    name = "open"
    wording = Wording(name, "furniture", tuple(_VERBS.split(", ")))
    demos = Category(
        name,
        ("open",),
        ("close", "put", "place", "take", "pick"),
        pulls,
        shipped="metaworld:drawer-open-v3",
    )

    def references(self, step: Step) -> tuple[Reference, ...]:
        assert step.object
        return furniture.part_and_whole(step.object, "handle")

    def waypoints(self, step: Step, layout: Layout) -> Waypoints:
        settings = layout.settings
        if step.joint == "hinged":
            stroke_of = partial(furniture.swing_open, angle_rad=np.radians(settings.swing_deg))
        else:
            stroke_of = partial(furniture.pull, distance_m=settings.pull_m)
        stroke = furniture.agreed(
            layout.found, self.references(step), stroke_of, settings.max_disagreement_m
        )
        end_heading_rad = stroke.heading_rad + stroke.turn_rad if stroke.turn_rad else None
        return Waypoints(stroke.points_m, stroke.sigmas_m, stroke.heading_rad, end_heading_rad)

    def stages(self, routes: Routes) -> tuple[Stage, ...]:
        # A handle in hand has only one way to go, so the whole stroke moves with the grasp and
        # the policy is not given a turn.
        pull = Stage(
            "pull",
            routes.arm,
            routes.paths[:, 1],
            Gripper.RELEASE,
            Until.RELEASED,
            stroke_goal(routes),
            in_contact=True,
            follows_start=(1, 1, 1),
        )
        # Nor does it take a door's handle: the grasp has to leave the wrist room for the swing.
        work = Work.GRIP if routes.end_heading_rad is None else None
        return reach(routes, work), pull, retreat(routes, in_contact=True)

    def left_undone(self, step: Step, aimed: Waypoints, before: Layout, now: Layout) -> bool:
        moved_m = np.linalg.norm(self.waypoints(step, now).points_m[0] - aimed.points_m[0])
        return bool(moved_m < min(_HARDLY_MOVED_M, now.settings.pull_m / 2))


SKILL = Open()
