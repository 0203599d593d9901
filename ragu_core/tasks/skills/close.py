"""Push a drawer in, or a door shut, with closed fingers."""

from functools import partial

from ragu_core.demos.categories import Category
from ragu_core.demos.contacts import pushes
from ragu_core.perception import furniture
from ragu_core.perception.references import Reference
from ragu_core.retrieval.routes import Routes
from ragu_core.tasks.plan import Stage, Work, pushing
from ragu_core.tasks.skill import Layout, Skill
from ragu_core.tasks.step import Step, Wording
from ragu_core.tasks.waypoints import Waypoints

_VERBS = (
    "close, shut, push shut, push closed, push close, push in, slide shut, slide closed, "
    "slide close, slide in, swing shut, swing closed"
)
_SLIDING = "sliding"


class Close(Skill):
    """A reach to just in front of the drawer or behind the door, then a push."""

    name = "close"
    wording = Wording(name, "furniture", tuple(_VERBS.split(", ")))
    demos = Category(
        name,
        ("close", "shut"),
        ("open", "put", "place", "take", "pick", "move"),
        pushes,
        shipped="metaworld:door-close-v3",
        grasps=False,
    )

    def references(self, step: Step) -> tuple[Reference, ...]:
        assert step.object
        return furniture.part_and_whole(step.object, "handle" if step.joint == _SLIDING else "door")

    def waypoints(self, step: Step, layout: Layout) -> Waypoints:
        slides = step.joint == _SLIDING
        push_in = partial(furniture.push_in, standing=layout.found.standing)
        stroke = furniture.agreed(
            layout.found,
            self.references(step),
            push_in if slides else furniture.swing_shut,
            layout.settings.max_disagreement_m,
        )
        traits = (_SLIDING,) if slides else ()
        return Waypoints(stroke.points_m, stroke.sigmas_m, stroke.heading_rad, traits=traits)

    def stages(self, routes: Routes) -> tuple[Stage, ...]:
        # A drawer has only one way to go, so there is nothing for the policy to know better.
        return pushing(routes, None if _SLIDING in routes.traits else Work.PUSH)

    def left_undone(self, step: Step, aimed: Waypoints, before: Layout, now: Layout) -> bool:
        """A shut door's handle also stands out from its body, so only a drawer is judged."""
        return step.joint == _SLIDING and bool(self.waypoints(step, now))


SKILL = Close()
