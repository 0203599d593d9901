"""Perception's whole job: frames and a task in, the waypoints of one step after another out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.perception.choosing import Viewpoint
from ragu_core.perception.lifting import length_of
from ragu_core.perception.locator import Findings, Locator, NotFoundError, ObjectEstimate, Views
from ragu_core.perception.motion import hidden
from ragu_core.perception.references import Reference
from ragu_core.retrieval.obstacles import Obstacles
from ragu_core.retrieval.reach import Reach
from ragu_core.robot.chain import chain_of, tool_path
from ragu_core.robot.description import Robot
from ragu_core.settings import PerceptionSettings
from ragu_core.tasks.failures import GaveUpError
from ragu_core.tasks.skill import Layout
from ragu_core.tasks.skills import skill_named
from ragu_core.tasks.step import POLICY, Step
from ragu_core.tasks.waypoints import Waypoints

_OPEN = 0.9
_MIN_SHARE_IN_VIEW = 0.8
_SAME_SURFACE_M = 0.02
_OWN_FINGERS_M, _BELOW_FINGERS_M = 0.1, 0.04


@dataclass(frozen=True)
class Scene:
    """What perception knows while one step runs."""

    steps: tuple[Step, ...]
    layout: Layout
    waypoints: Waypoints
    """The present step's. They are the same object until the arm has to change course."""
    first_seen_from_m: Floats
    """(3,) where the tool was when the step's objects were first found."""
    at_start: Mapping[Reference, ObjectEstimate]
    """The objects of later steps, as they stood when the task began."""
    problem: str | None = None
    """Why an object that has moved cannot be found again."""

    @property
    def step(self) -> Step:
        return self.steps[self.waypoints.step]

    @property
    def objects(self) -> dict[Reference, ObjectEstimate]:
        """The present step's."""
        return {reference: self.layout.found[reference] for reference in references_of(self.step)}


class Perception:
    """Locates each step's objects when its turn comes, and follows those that move.

    Every call takes the latest `views`, and the robot's `joints` (D,), which may be None if there
    is no robot. Each raises `NotFoundError` if these views do not show enough; later ones may.
    """

    def __init__(
        self,
        robot: Robot | None,
        locator: Locator,
        settings: PerceptionSettings,
        table_height_m: float | None = None,
    ) -> None:
        """The table's height is the robot's own unless it is given, and zero with neither."""
        if table_height_m is None:
            table_height_m = robot.table_height_m if robot else 0.0
        self._robot, self._locator, self._settings = robot, locator, settings
        self._reach, self._table_m = Reach(robot) if robot else None, table_height_m

    def look(self, steps: Sequence[Step], views: Views, joints: Floats | None) -> Scene:
        """For the first step. Later steps' objects are looked for too, because words such as "the
        left cup" describe the scene as it is now. They need not be in view yet."""
        at_start: dict[Reference, ObjectEstimate] = {}
        for step in steps[1:]:
            arms_for(step, self._robot)
            for reference, answer in self._locate(references_of(step), views).answers.items():
                if isinstance(answer, ObjectEstimate):
                    at_start[reference] = answer
                elif reference.member:
                    raise answer
        found = self._locate(references_of(steps[0]), views)
        return self._scene(tuple(steps), 0, 0, found, views, joints, at_start)

    def after(
        self, scene: Scene, views: Views, joints: Floats | None, checks: bool = True
    ) -> Scene | None:
        """Once a step's stages are over: the same step again if it `checks` and finds it plainly
        undone, or else the next, or None after the last. Raises `GaveUpError` when no attempt is
        left."""
        index, attempt = scene.waypoints.step, scene.waypoints.attempt + 1
        if checks and (found := self._found_undone(scene, views, joints)):
            if attempt >= self._settings.max_attempts:
                raise GaveUpError(
                    f"gave up on {scene.step.words!r}: the cameras show it undone after attempt "
                    f"{attempt} of {self._settings.max_attempts}"
                )
            return self._scene(scene.steps, index, attempt, found, views, joints, scene.at_start)
        if index + 1 == len(scene.steps):
            return None
        found = self._found_later(scene, index + 1, views)
        return self._scene(scene.steps, index + 1, 0, found, views, joints, scene.at_start)

    def unguided_look(self, steps: Sequence[Step], views: Views, joints: Floats | None) -> Scene:
        """In place of a `look` that has failed: the first step is left to the policy."""
        return self._scene(_left_to_policy(steps, 0), 0, 0, Findings({}), views, joints, {})

    def unguided_after(self, scene: Scene, views: Views, joints: Floats | None) -> Scene:
        """In place of an `after` that has failed: the next step is left to the policy."""
        index = scene.waypoints.step + 1
        steps = _left_to_policy(scene.steps, index)
        return self._scene(steps, index, 0, Findings({}), views, joints, scene.at_start)

    def refresh(self, scene: Scene, views: Views, joints: Floats | None) -> Scene:
        """The scene as it is now. The arm changes course to an object that has moved or, if that
        cannot be found, out of the cameras' way."""
        before, objects, followed = scene.waypoints, scene.objects, self.followed(scene, joints)
        moved = [each for each in followed if self._locator.has_moved(objects[each], views)]
        to_grasp = next(iter(objects), None)
        if before.searching and to_grasp in followed and to_grasp not in moved:
            moved.append(to_grasp)
        if not moved:
            return scene
        try:
            layout = self._layout(scene.step, self._found_again(scene, moved, views), views, joints)
            aimed = skill_named(before.skill).waypoints(scene.step, layout)
        except NotFoundError as error:
            if to_grasp not in moved or before.searching:
                return replace(scene, problem=str(error))
            aside_m = np.array([scene.first_seen_from_m, before.points_m[-1]])
            aside = replace(before, points_m=aside_m, grasp_heading_rad=None, searching=True)
            aside = self._from_here(aside, scene.layout, joints)
            return replace(scene, waypoints=aside, problem=str(error))
        aimed = _numbered(aimed, scene.steps, before.step, before.attempt, before.arm)
        waypoints = self._from_here(aimed, layout, joints)
        return replace(scene, layout=layout, waypoints=waypoints, problem=None)

    def followed(self, scene: Scene, joints: Floats | None) -> list[Reference]:
        """The objects that `refresh` would check. A pixel does not follow its object."""
        is_open = True
        if self._robot and joints is not None:
            is_open = bool(joints[self._robot.arms[scene.waypoints.arm].gripper_index] > _OPEN)
        followed = skill_named(scene.step.skill).followed(scene.step, is_open)
        return [reference for reference in followed if not reference.pixel]

    def _locate(self, references: Sequence[Reference], views: Views) -> Findings:
        return self._locator.locate(views, references) if references else Findings({})

    def _found_later(self, scene: Scene, index: int, views: Views) -> Findings:
        """An object that was picked out from others like it is the one that fitted the words at
        the start. Any other is located afresh, and its old place counts only if it is hidden."""
        handled = {step.object for step in scene.steps[:index]}
        references, asked = references_of(scene.steps[index]), {}
        unmoved = {
            each: scene.at_start[each]
            for each in references
            if each in scene.at_start
            and each.form != "furniture"
            and each not in handled
            and not self._locator.has_moved(scene.at_start[each], views)
        }
        for each in references:
            is_stale = each in handled and each.form != "furniture"
            if is_stale and each.pixel:
                raise InputError(f"the {each} has been moved, so name it in the later step")
            asked[each] = each.bare if is_stale else each
        fresh, answers = self._locate(list(asked.values()), views), {}
        for each, name in asked.items():
            answers[each] = fresh.answers[name]
            is_missed = isinstance(answers[each], NotFoundError)
            if each in unmoved and (is_missed or not _is_plain(each)):
                answers[each] = unmoved[each]
        return Findings(answers, fresh.standing)

    def _found_undone(self, scene: Scene, views: Views, joints: Floats | None) -> Findings | None:
        """An object that was picked out from others like it is not checked: now that it has moved,
        another might answer to its words."""
        step, references = scene.step, references_of(scene.step)
        if not (self._settings.max_attempts and all(map(_is_plain, references))):
            return None
        fresh, before = self._locate(references, views), scene.objects
        # The first object may now cover a part of the others, so their old places are the surer.
        kept = {
            r: before[r] for r in references[1:] if not self._locator.has_moved(before[r], views)
        }
        now = self._layout(step, Findings({**fresh.answers, **kept}, fresh.standing), views, joints)
        skill = skill_named(step.skill)
        try:
            if not skill.left_undone(step, scene.waypoints, scene.layout, now):
                return None
            skill.waypoints(step, now)  # there must be a way to try again
        except NotFoundError:
            return None
        return now.found

    def _found_again(self, scene: Scene, moved: list[Reference], views: Views) -> Findings:
        objects, standing = scene.objects, scene.layout.found.standing
        fresh = self._locate(list(objects), views)
        # What the arm now hides is still there, unless it was a part of what has moved.
        unseen = standing[hidden(standing, (frame for frame, _ in views.values()))]
        for reference in moved:
            before, now = objects[reference].points, fresh[reference].points
            objects[reference] = fresh[reference]
            if before is None or now is None:
                continue
            unseen = unseen[KDTree(before).query(unseen)[0] > _SAME_SURFACE_M]
            if length_of(now) < _MIN_SHARE_IN_VIEW * length_of(before):
                raise NotFoundError(f"the {reference} has moved, and is partly hidden")
        return Findings(objects, np.concatenate([fresh.standing, unseen]))

    def _scene(
        self,
        steps: tuple[Step, ...],
        index: int,
        attempt: int,
        found: Findings,
        views: Views,
        joints: Floats | None,
        at_start: Mapping[Reference, ObjectEstimate],
    ) -> Scene:
        step = steps[index]
        layout = self._layout(step, found, views, joints)
        aimed, arms = skill_named(step.skill).waypoints(step, layout), arms_for(step, self._robot)
        arm = arms[0]
        if len(arms) > 1 and self._reach and joints is not None:
            arm = self._reach.best_arm(joints, aimed.points_m[[0, -1]])
        waypoints = self._from_here(_numbered(aimed, steps, index, attempt, arm), layout, joints)
        return Scene(steps, layout, waypoints, waypoints.start_m, at_start)

    def _layout(self, step: Step, found: Findings, views: Views, joints: Floats | None) -> Layout:
        hands = {}
        if self._robot and joints is not None:
            for arm in arms_for(step, self._robot):
                tool = tool_path(chain_of(self._robot, arm), joints[None])
                hands[arm] = tool.positions[0], float(tool.headings[0])
        first = views.get(self._settings.camera_names()[0]) or next(iter(views.values()), None)
        viewpoint = Viewpoint.of(first[0].calibration if first else None)
        return Layout(found, self._settings, viewpoint, self._table_m, hands)

    def _from_here(self, waypoints: Waypoints, layout: Layout, joints: Floats | None) -> Waypoints:
        """With no robot, the paths start well above the first waypoint."""
        start_m = waypoints.points_m[0] + [0, 0, 0.2]
        standing = layout.found.standing
        if self._robot and self._reach and joints is not None:
            tools_m = [self._reach.tool(arm, joints) for arm in range(len(self._robot.arms))]
            start_m = tools_m[waypoints.arm]
            # A URDF's shapes may not cover the open fingers, which would then stand in the way.
            for tool_m in tools_m:
                is_near = np.linalg.norm(standing - tool_m, axis=1) < _OWN_FINGERS_M
                standing = standing[~(is_near & (standing[:, 2] > tool_m[2] - _BELOW_FINGERS_M))]
        heights_m = Obstacles.seen(standing, self._table_m).heights_m
        return replace(waypoints, start_m=start_m, joints=joints, heights_m=heights_m)


def references_of(step: Step) -> tuple[Reference, ...]:
    """The objects that a step needs located."""
    return skill_named(step.skill).references(step)


def arms_for(step: Step, robot: Robot | None) -> list[int]:
    """The arms that may do a step: the one that it names, or all."""
    if not robot:
        return [0]
    arms = [at for at, arm in enumerate(robot.arms) if not step.arm or step.arm in arm.name]
    if not arms:
        raise InputError(f"{step.words!r} asks for the {step.arm} arm, and {robot.name} has none")
    return arms


def _left_to_policy(steps: Sequence[Step], index: int) -> tuple[Step, ...]:
    return (*steps[:index], replace(steps[index], skill=POLICY), *steps[index + 1 :])


def _is_plain(reference: Reference) -> bool:
    return reference == reference.bare and not reference.pixel


def _numbered(
    aimed: Waypoints, steps: tuple[Step, ...], index: int, attempt: int, arm: int
) -> Waypoints:
    step = steps[index]
    return replace(
        aimed,
        skill=step.skill,
        instruction=step.words,
        step=index,
        steps=len(steps),
        attempt=attempt,
        arm=arm,
    )
