"""Pick an object up, and put it in, on or beside something."""

from dataclasses import replace

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.carries import carries
from ragu_core.demos.categories import Category
from ragu_core.perception.furniture import heading_of, open_drawer
from ragu_core.perception.lifting import length_of
from ragu_core.perception.locator import NotFoundError, ObjectEstimate
from ragu_core.perception.references import Reference
from ragu_core.retrieval.routes import Routes
from ragu_core.tasks import places
from ragu_core.tasks.plan import Goal, Gripper, Stage, Until, Work, reach, retreat
from ragu_core.tasks.skill import Layout, Skill
from ragu_core.tasks.step import Step, Wording
from ragu_core.tasks.waypoints import Waypoints

_VERBS = (
    "put place move drop set transfer bring carry lay deposit stack take pick grab fetch lift "
    "get return relocate position leave store keep throw toss"
)
_KEYWORDS = "put place pick move take remove transfer stack drop bring"
_OTHER_MOTIONS = "wipe slide push pull press turn pour fold unfold stir flip"

_FINGER_LENGTH_M = 0.045
_RIM_DEPTH_M = 0.018
_HAND_SLACK_M = 0.01
_SET_DOWN_M = 0.005
_MISSED_BY_M = 0.05
_RIM, _BESIDE = "rim", "beside"


class PickAndPlace(Skill):
    """A reach, a grasp, a carry through the air, and a release."""

    name = "pick-and-place"
    wording = Wording(name, "move", tuple(_VERBS.split()), ("in", "on", *places.BESIDE))
    demos = Category(
        name,
        tuple(_KEYWORDS.split()),
        tuple(_OTHER_MOTIONS.split()),
        carries,
        shipped="metaworld:bin-picking-v3",
        lifts=True,
    )

    def references(self, step: Step) -> tuple[Reference, ...]:
        return places.moved_and_landmark(step)

    def followed(self, step: Step, hand_is_open: bool) -> tuple[Reference, ...]:
        return self.references(step)[0 if hand_is_open else 1 :]

    def waypoints(self, step: Step, layout: Layout) -> Waypoints:
        thing = layout.found[self.references(step)[0]]
        place, sigma_m, end_heading_rad = _destination(step, layout)
        load_m = 0.0 if thing.points is None else length_of(thing.points) / 2
        traits: tuple[str, ...] = ()
        grasp, heading_rad = thing.middle_m.copy(), thing.heading_rad
        grasp[2] = max(grasp[2], thing.top_m[2] - _FINGER_LENGTH_M)
        off_centre: Floats = np.zeros(3)
        if _needs_rim_grasp(thing, layout):
            off_centre = _to_rim(thing, place, end_heading_rad, layout)
            grasp = thing.top_m + off_centre - [0, 0, _RIM_DEPTH_M]
            heading_rad, end_heading_rad = heading_of(off_centre), None
            load_m, traits = 2 * load_m, (_RIM,)
        hanging_m = grasp[2] - places.base_height(thing, layout)
        above_m = hanging_m + _SET_DOWN_M
        if _is_on_the_table(step):
            traits += (_BESIDE,)
        else:
            above_m = max(layout.settings.release_clearance_m, hanging_m)
        release = place + off_centre + [0, 0, above_m]
        ends, sigmas_m = np.array([grasp, release]), (thing.sigma_m, sigma_m)
        return Waypoints(ends, sigmas_m, heading_rad, end_heading_rad, load_m, traits)

    def stages(self, routes: Routes) -> tuple[Stage, ...]:
        goal = Goal(routes.sigmas_m[1], routes.end_heading_rad)
        paths = routes.paths[:, 1]
        carry = Stage("carry", routes.arm, paths, Gripper.RELEASE, Until.RELEASED, goal)
        if _RIM in routes.traits:
            # Wherever on the rim the fingers really closed, the middle must end on the goal.
            carry = replace(carry, goal=replace(goal, turn_rad=0.0), follows_start=(1, 1, 1))
        # A policy that wrongly aims for a bowl's middle, or for the landmark itself, would seem to
        # be near enough the work. So neither a rim nor a spot on the table is handed over.
        first = reach(routes, None if _RIM in routes.traits else Work.GRIP)
        if not routes.traits:
            carry = replace(carry, work=Work.GRIP)
        # Fingers that turn while they are still inside something would shove it.
        is_inside = _RIM in routes.traits or routes.end_heading_rad is not None
        return first, carry, retreat(routes, in_contact=is_inside)

    def left_undone(self, step: Step, aimed: Waypoints, before: Layout, now: Layout) -> bool:
        thing, *destinations = self.references(step)
        was, seen = before.found[thing], now.found[thing]
        within_m = places.radius(was) + _MISSED_BY_M
        if destinations and not _is_on_the_table(step):
            within_m += places.radius(before.found[destinations[0]])
        if np.linalg.norm((seen.top_m - aimed.points_m[-1])[:2]) < within_m:
            return False
        if np.linalg.norm((seen.top_m - was.top_m)[:2]) < places.radius(was):
            return True
        # With the object hidden in its container, a detector may settle for something else. That
        # would have stood there all along.
        distances_m = np.linalg.norm(before.found.standing - seen.top_m, axis=1)
        return not (distances_m < places.radius(seen)).any()


def _is_on_the_table(step: Step) -> bool:
    return step.relation in places.BESIDE or places.is_table(step.destination)


def _destination(step: Step, layout: Layout) -> tuple[Floats, float, float | None]:
    """Where the middle of the object's base should go (3,), how unsure that is, and the heading
    at which the hand has room there."""
    *_, reference = places.moved_and_landmark(step)
    found = layout.found[reference]
    if places.is_table(step.destination):
        return places.free_spot(step, layout), found.top_sigma_m, None
    if step.relation in places.BESIDE:
        spot = places.free_spot(step, layout)
        return spot, found.top_sigma_m, heading_of(spot - found.top_m) + np.pi / 2
    if reference.form == "furniture" and step.relation == "in" and found.sightings:
        if not (drawer := open_drawer(found, layout.found.standing)):
            raise NotFoundError(f"no open {reference} found: no depth image shows it pulled out")
        return drawer.middle_m, found.top_sigma_m, heading_of(drawer.out) + np.pi / 2
    return found.top_m, found.top_sigma_m, None


def _needs_rim_grasp(thing: ObjectEstimate, layout: Layout) -> bool:
    return 2 * (thing.rim_radius_m or 0) > layout.settings.hand_opening_m - _HAND_SLACK_M


def _to_rim(
    thing: ObjectEstimate, place_m: Floats, heading_rad: float | None, layout: Layout
) -> Floats:
    """(3,) from the middle of the rim to where it is grasped. The fingers straddle the rim, so it
    is one of the two sides that the hand reaches with no turn: the one with more room."""
    if heading_rad is None:
        heading_rad = layout.heading_near(thing.top_m)
    rim_m = thing.rim_radius_m or 0.0
    side = rim_m * np.array([np.cos(heading_rad), np.sin(heading_rad), 0])
    standing = layout.found.standing
    tall = standing[standing[:, 2] > thing.top_m[2] - _RIM_DEPTH_M]
    others = tall[np.linalg.norm((tall - thing.top_m)[:, :2], axis=1) > rim_m + 2 * _HAND_SLACK_M]

    def crowding(way: Floats) -> tuple[int, float]:
        distances_m = np.linalg.norm((others - thing.top_m - way)[:, :2], axis=1)
        in_the_way = int((distances_m < layout.settings.hand_opening_m).sum())
        return in_the_way, float(np.linalg.norm((thing.top_m + place_m + 2 * way)[:2]))

    return min(side, -side, key=crowding)


SKILL = PickAndPlace()
