"""Slide an object over the table with closed fingers."""

from dataclasses import replace

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.categories import Category
from ragu_core.demos.contacts import pushes
from ragu_core.perception.furniture import heading_of
from ragu_core.perception.references import Reference
from ragu_core.retrieval.routes import Routes
from ragu_core.tasks import places
from ragu_core.tasks.plan import Stage, pushing
from ragu_core.tasks.skill import Layout, Skill
from ragu_core.tasks.step import Step, Wording
from ragu_core.tasks.waypoints import Waypoints

_RUN_UP_M = 0.04
_FINGERTIP_M = 0.01
_LOWEST_M, _HIGHEST_M = 0.012, 0.025  # above the surface: a higher push topples things
_CLOSE_ENOUGH_M = 0.035


class Push(Skill):
    """A reach to behind the object, then a straight push. If it slips aside, the next attempt
    pushes it on from there."""

    name = "push"
    wording = Wording(name, "move", ("push", "slide", "nudge", "shove"), ("on", *places.BESIDE))
    demos = Category(
        name,
        ("push", "slide", "nudge", "shove"),
        ("open", "close", "closed", "shut", "put", "place", "pick", "button", "drawer", "door"),
        pushes,
        shipped="metaworld:push-v3",
        grasps=False,
    )
    needs_clear_view = True

    def references(self, step: Step) -> tuple[Reference, ...]:
        references = places.moved_and_landmark(step)
        if step.relation in places.BESIDE or len(references) == 1:
            return references
        # Only what lies flush with the table can be pushed onto.
        return references[0], replace(references[1], form="flat")

    def waypoints(self, step: Step, layout: Layout) -> Waypoints:
        thing, *others = (layout.found[each] for each in self.references(step))
        way = self._still_to_go(step, layout)
        ahead = way / max(float(np.linalg.norm(way)), 1e-9)
        base_m = places.base_height(thing, layout)
        height_m = base_m + np.clip(thing.middle_m[2] - base_m, _LOWEST_M, _HIGHEST_M)
        contact = np.array([*thing.top_m[:2], height_m])
        contact -= (places.extent(thing, ahead) + _FINGERTIP_M) * ahead
        points = np.array([contact - _RUN_UP_M * ahead, contact, contact + way])
        sigmas_m = thing.top_sigma_m, (others or [thing])[0].top_sigma_m
        return Waypoints(points, sigmas_m, heading_of(ahead) + np.pi / 2)

    def stages(self, routes: Routes) -> tuple[Stage, ...]:
        return pushing(routes, work=None)

    def left_undone(self, step: Step, aimed: Waypoints, before: Layout, now: Layout) -> bool:
        return bool(np.linalg.norm(self._still_to_go(step, now)) > _CLOSE_ENOUGH_M)

    def _still_to_go(self, step: Step, layout: Layout) -> Floats:
        """(3,) level, from the object's middle to where that should be."""
        thing, *others = (layout.found[each] for each in self.references(step))
        is_onto = others and step.relation not in places.BESIDE
        spot = others[0].top_m if is_onto else places.free_spot(step, layout)
        return (spot - thing.top_m) * [1, 1, 0]


SKILL = Push()
