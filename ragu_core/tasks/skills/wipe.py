"""Take a sponge or a cloth, and slide it over a spill."""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.categories import Category
from ragu_core.demos.contacts import cut, dense
from ragu_core.demos.recording import Track
from ragu_core.perception.references import Reference
from ragu_core.retrieval.routes import Routes
from ragu_core.tasks.plan import Gripper, Stage, Until, Work, reach, retreat, stroke_goal
from ragu_core.tasks.skill import Layout, Skill
from ragu_core.tasks.step import Step, Wording
from ragu_core.tasks.waypoints import Waypoints

_SURFACES = ("table", "counter", "desk", "surface")
_ON_SURFACE_M = 0.02
_PAST_M = 0.04
_WIPED_M = 0.08


def wipes(track: Track) -> list[Floats]:
    """The stroke runs from the first time on the surface to the last."""
    points = dense(track)
    low = np.flatnonzero(points[:, 2] < points[:, 2].min() + _ON_SURFACE_M)
    return cut(points, int(low[0]), int(low[-1]))


class Wipe(Skill):
    """A grasp, then a level stroke that ends a little past the spill."""

    name = "wipe"
    wording = Wording(name, "tool", ("wipe", "clean", "mop", "scrub", "erase"))
    demos = Category(
        name,
        ("wipe", "scrub", "erase", "clean", "dust"),
        ("put", "place"),
        wipes,
        shipped="metaworld:sweep-into-v3",
    )

    def references(self, step: Step) -> tuple[Reference, ...]:
        dirt = step.destination
        if not dirt or (dirt.words in _SURFACES and not dirt.pixel):
            dirt = Reference("spill", form="flat")
        return step.object or Reference("sponge"), dirt

    def followed(self, step: Step, hand_is_open: bool) -> tuple[Reference, ...]:
        return self.references(step)[:1] if hand_is_open else ()

    def waypoints(self, step: Step, layout: Layout) -> Waypoints:
        tool, dirt = (layout.found[each] for each in self.references(step))
        way = (dirt.top_m - tool.middle_m) * [1, 1, 0]
        end = tool.middle_m + way * (1 + _PAST_M / (np.linalg.norm(way) + 1e-6))
        sigmas_m = tool.sigma_m, dirt.top_sigma_m
        return Waypoints(np.array([tool.middle_m, end]), sigmas_m, tool.heading_rad)

    def stages(self, routes: Routes) -> tuple[Stage, ...]:
        first = routes.paths[0, 1]
        stroke = Stage(
            "wipe",
            routes.arm,
            routes.paths[:, 1],
            Gripper.RELEASE,
            Until.RELEASED,
            stroke_goal(routes),
            in_contact=True,
            follows_start=(0, 0, 1),
            work=Work.STROKE,
            work_m=first[np.linalg.norm(first - first[-1], axis=1) < _WIPED_M],
        )
        return reach(routes), stroke, retreat(routes, in_contact=True)


SKILL = Wipe()
