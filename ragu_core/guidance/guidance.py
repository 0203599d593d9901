"""Guiding a policy's chunks through a task: one step's plan after another."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.compiling import plain
from ragu_core.errors import InputError
from ragu_core.guidance.authority import Authority
from ragu_core.guidance.matching import match
from ragu_core.guidance.progress import Progress, StageTracker
from ragu_core.guidance.steering import Course, Steering
from ragu_core.policies.interface import Observation, Policy
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.chain import ToolPath, chain_of, tool_path
from ragu_core.robot.description import Robot
from ragu_core.settings import GuidanceSettings
from ragu_core.tasks.failures import GaveUpError, TimedOutError
from ragu_core.tasks.plan import Plan, going_back
from ragu_core.tasks.skills import skill_named

_WRIST_MARGIN_RAD = 0.05
_WIDE_OPEN = 0.98
_TURN_AHEAD_M = 0.05
_FAR_FROM_PATH_M = 0.07
_JUMP_RAD, _WRONG_SPACE_RAD, _SPEED_SHARE = 0.3, 1.0, 0.8


class PlanFollower(ABC):
    """Keeps track of the steps and stages of one episode. A subclass says how to steer."""

    routes: Routes
    tracker: StageTracker
    chosen: int | None
    """The candidate that the last chunk followed."""
    anchors = False
    """Whether the stage after a grasp starts from where the fingers really closed."""

    def __init__(
        self, robot: Robot, settings: GuidanceSettings, routes: Routes, period_s: float
    ) -> None:
        """`period_s` is the time between the policy's rows."""
        self.robot, self.settings, self.period_s = robot, settings, period_s
        self._began_at: Floats | None = None
        self._last: tuple[int, Floats] | None = None
        self._begin(routes)

    def follow(self, routes: Routes) -> None:
        """Routes for another step or attempt begin it. Others are for objects that have moved, and
        are followed from the same stage."""
        before = self.routes
        if (routes.step, routes.attempt) != (before.step, before.attempt):
            self._begin(routes)
        elif routes is not before and not np.array_equal(routes.paths, before.paths):
            # New paths start from where the tool is, but the way back still leads to the start.
            clear_height_m = max(routes.clear_height_m, before.clear_height_m)
            self.routes, self.chosen = replace(routes, clear_height_m=clear_height_m), None
            self.tracker.replan(self._plan())
            self.replanned()

    @property
    def progress(self) -> Progress:
        return self.tracker.progress

    def sample(
        self, policy: Policy, seen: Observation, rng: np.random.Generator, corrected: bool = False
    ) -> Floats:
        """The policy's chunk (H, D), guided. `corrected`: an operator's correction is in effect.

        Raises `GaveUpError` or `TimedOutError`. Once the step is done, the tool stays where its
        last stage left it.
        """
        seen = replace(seen, instruction=self.routes.instruction or seen.instruction)
        if self._began_at is None:
            self._began_at = seen.joints
            self.tracker.replan(self._plan())
        here = tool_path(self.chain, seen.joints[None])
        self._track(seen, here.positions[0])
        if self.tracker.stage.paths is None:
            rows = policy.sample(seen, rng)
        else:
            rows = self.steered(policy, seen, rng, here, corrected)
            if self.settings.weight and self.settings.hold_other_arms:
                rows[:, self._idle] = self._held_still(seen, rows[0])[self._idle]
        self._last = seen.stamp_ns, rows
        return rows

    @abstractmethod
    def steered(
        self,
        policy: Policy,
        seen: Observation,
        rng: np.random.Generator,
        here: ToolPath,
        corrected: bool,
    ) -> Floats:
        """(H, D) a chunk for the tracker's stage. `here` is the tool now."""

    def may_end(self) -> bool:
        """Whether a stage may end on reaching its goal."""
        return True

    def begun(self) -> None:  # noqa: B027
        """Called when a step begins."""

    def replanned(self) -> None:  # noqa: B027
        """Called when its paths change."""

    def _begin(self, routes: Routes) -> None:
        robot = self.robot
        if routes.arm >= len(robot.arms):
            raise InputError(f"the paths are for arm {routes.arm}, which {robot.name} has not")
        self.routes, self.arm, self.chain = (
            routes,
            robot.arms[routes.arm],
            chain_of(robot, routes.arm),
        )
        self.tracker = StageTracker(self._plan(), self.settings, self.anchors)
        self.chosen = None
        self._running_ns, self._is_running = 0, False
        self._idle = _other_arms(robot, routes.arm)
        self._idle_at: Floats | None = None
        self.begun()

    @property
    def running_s(self) -> float:
        """How long the arm has been at this step. Time in which it stood still is left out."""
        return self._running_ns / 1e9

    def _plan(self) -> Plan:
        routes, skill = self.routes, skill_named(self.routes.category)
        stages = skill.stages(routes)
        will_look = routes.step + 1 < routes.steps or skill.needs_clear_view
        if will_look and stages[-1].paths is not None and self._began_at is not None:
            start = tool_path(self.chain, self._began_at[None])
            stages += (going_back(routes, stages[-1], start.positions[0], start.headings[0]),)
        return Plan(stages, routes)

    def _track(self, seen: Observation, tool_m: Floats) -> None:
        settings, tracker = self.settings, self.tracker
        may_end, index = self.may_end(), tracker.index
        if self._last and self._is_running:
            elapsed_ns = max(seen.stamp_ns - self._last[0], 0)
            # A short chunk is played to its end, and the next is planned up to a row later.
            ran_out = elapsed_ns * 1e-9 > (len(self._last[1]) + 1.5) * self.period_s
            self._running_ns += 0 if seen.interrupted or ran_out else elapsed_ns
        self._is_running = True
        gripper = seen.joints[self.arm.gripper_index], self._told(seen)
        if tracker.stage.paths is None:
            tool_m = self._all_tools(seen.joints)
        tracker.update(seen.stamp_ns, self.running_s, tool_m, gripper, may_end)
        if tracker.index != index:
            self.chosen = None
        if not settings.weight or tracker.is_done:
            return
        if tracker.misses >= settings.max_grasps:
            raise GaveUpError(
                f"gave up after {tracker.misses} grasps that held nothing; is the object there? "
                "Start again to look for it afresh"
            )
        if self.running_s > settings.step_timeout_s:
            raise TimedOutError(
                f"{seen.instruction!r} was still at its {tracker.stage.name} after "
                f"{settings.step_timeout_s:g} s, which is guidance.step_timeout_s"
            )

    def _all_tools(self, joints: Floats) -> Floats:
        """(3 * arms,) since the policy alone may move any of them."""
        chains = (chain_of(self.robot, arm) for arm in range(len(self.robot.arms)))
        return np.concatenate([tool_path(chain, joints[None]).positions[0] for chain in chains])

    def _told(self, seen: Observation) -> float | None:
        """The gripper's command: control's, or failing that our last chunk's."""
        if seen.commanded is not None:
            return seen.commanded[self.arm.gripper_index]
        if not self._last:
            return None
        then_ns, rows = self._last
        row = int((seen.stamp_ns - then_ns) * 1e-9 / self.period_s) - 1
        return rows[np.clip(row, 0, len(rows) - 1), self.arm.gripper_index]

    def _held_still(self, seen: Observation, first_row: Floats) -> Floats:
        """(D,) where the arms were when the step began, with their grippers as they had been told.
        To command a gripper's own reading would end its squeeze."""
        if self._idle_at is None:
            told = np.minimum(seen.joints, first_row) if seen.commanded is None else seen.commanded
            is_ajar = self.robot.is_gripper & (seen.joints < _WIDE_OPEN)
            self._idle_at = np.where(is_ajar, np.clip(told, 0, 1), seen.joints)
        return self._idle_at


class Guidance(PlanFollower):
    """ragu's own guidance: it steers along each stage's paths as hard as its `Authority` says."""

    authority_type = Authority

    def __init__(
        self, robot: Robot, settings: GuidanceSettings, routes: Routes, period_s: float
    ) -> None:
        self.anchors = settings.anchor
        super().__init__(robot, settings, routes, period_s)

    @property
    def trusted(self) -> bool:
        """Whether the last chunk was the policy's own, unsteered."""
        return self._authority.has_yielded

    def begun(self) -> None:
        self._authority = self.authority_type(self.settings, self.tracker, self.period_s)
        self._took_hold_at_rad: float | None = None

    def replanned(self) -> None:
        self._authority.restart()

    def may_end(self) -> bool:
        return self._authority.may_end

    def steered(
        self,
        policy: Policy,
        seen: Observation,
        rng: np.random.Generator,
        here: ToolPath,
        corrected: bool,
    ) -> Floats:
        settings, authority, tool_m = self.settings, self._authority, here.positions[0]
        authority.update(self.running_s, tool_m)
        offset_m = None if seen.correction is None else here.jacobians[0, :3] @ seen.correction
        decision = authority.decide(tool_m, corrected, offset_m)
        if decision.is_left_alone:
            authority.has_yielded = True
            return policy.sample(seen, rng)
        kept = self.chosen if settings.keep_candidate else None
        course = self._course(here, seen.joints, decision.tube_m)
        steering = Steering(self.chain, settings, course, self.period_s, kept)
        gripper = self.arm.gripper_index
        if yields_to := decision.yields_to:
            steering.trusts = lambda positions, plan: yields_to(positions, plan[:, gripper])
        rows = self.chunk_along(steering, policy, seen, rng)
        self.chosen, authority.has_yielded = steering.chosen, steering.trusted
        if not settings.weight or steering.trusted:
            return rows
        self._smooth_jump(rows, seen.joints)
        if settings.gripper_radius_m:
            positions = tool_path(self.chain, rows).positions
            authority.work_gripper(rows[:, gripper], positions, decision.is_strict)
            rows[:, list(self.arm.finger_indices)] = rows[:, gripper, None]
        return rows

    def chunk_along(
        self, steering: Steering, policy: Policy, seen: Observation, rng: np.random.Generator
    ) -> Floats:
        return policy.sample(seen, rng, steering)

    def _smooth_jump(self, rows: Floats, joints: Floats) -> None:
        """In place. Near a straight wrist a small step of the tool is a large one of the joints,
        and control would refuse the chunk. So it is slowed to what they can do. A far larger jump
        is left for control to refuse, since it suggests a wrong action space."""
        columns = self.chain.columns
        if not _JUMP_RAD < np.abs(rows[0] - joints)[columns].max() < _WRONG_SPACE_RAD:
            return
        step_rad = _SPEED_SHARE * self.robot.max_speed[columns] * self.period_s
        before = joints[columns]
        for row in rows:
            before = row[columns] = np.clip(row[columns], before - step_rad, before + step_rad)

    def _course(self, here: ToolPath, joints: Floats, tube_m: float) -> Course:
        tracker, goal, heading_rad = self.tracker, self.tracker.stage.goal, here.headings[0]
        paths, tool_m = tracker.paths(), here.positions[0]
        course = Course(
            _joined(paths, tool_m), tool_m, tube_m, tracker.dwell_s, weights=goal.weights
        )
        if goal.turn_rad is None or self._took_hold_at_rad is None:
            self._took_hold_at_rad = heading_rad
        if not self.settings.align_grasp:
            return course
        if goal.turn_rad is not None:
            turned_rad = 0.0 if tracker.dwell_s else goal.turn_rad * _share_ahead(paths[0], tool_m)
            turn_rad = _wrapped(self._took_hold_at_rad + turned_rad - heading_rad, 2 * np.pi)
        elif goal.heading_rad is not None:
            turn_rad = self._turn(here, joints)
        elif goal.is_steadied:
            turn_rad = 0.0
        else:
            return course
        return replace(course, heading_rad=heading_rad, turn_rad=turn_rad)

    def _turn(self, here: ToolPath, joints: Floats) -> float:
        """The shorter way to the goal's heading, unless the wrist cannot go so far. If the tool has
        then to turn with a door, the wrist needs room for that too."""
        tracker, robot, wrist = self.tracker, self.robot, self.chain.columns[-1]
        goal = tracker.stage.goal
        assert goal.heading_rad is not None
        period_rad = np.pi if goal.either_way else 2 * np.pi
        turn_rad = _wrapped(goal.heading_rad - here.headings[0], period_rad)
        later_rad = sum(stage.goal.turn_rad or 0 for stage in tracker.plan.stages[tracker.index :])
        turns_rad = np.array([turn_rad, turn_rad + later_rad])
        angles = joints[wrist] + turns_rad * here.jacobians[0, 5, wrist]
        room_rad = np.minimum(angles - robot.lower[wrist], robot.upper[wrist] - angles)
        if room_rad.min() > _WRIST_MARGIN_RAD:
            return turn_rad
        return turn_rad - np.copysign(period_rad, turns_rad[room_rad.argmin()])


def _joined(paths: Floats, tool_m: Floats) -> Floats:
    """The paths (K, P, 3), with a straight lead from a tool that has strayed far from them. A
    chunk's first row is steered onto its path, and would otherwise jump."""
    if (
        np.linalg.norm(match(plain(paths), plain(tool_m), np.zeros(1)) - tool_m, axis=-1).min()
        < _FAR_FROM_PATH_M
    ):
        return paths
    nearest = np.linalg.norm(paths - tool_m, axis=-1).argmin(axis=1)
    joined = np.concatenate([paths[:, :1], paths], axis=1)
    joined[np.arange(joined.shape[1]) <= nearest[:, None]] = tool_m
    return joined


def _wrapped(angle_rad: float, period_rad: float) -> float:
    return (angle_rad + period_rad / 2) % period_rad - period_rad / 2


def _share_ahead(path: Floats, tool_m: Floats) -> float:
    """The share of a path (P, 3) that the tool will have covered a moment from now."""
    length_m = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    covered = np.linalg.norm(path - tool_m, axis=1).argmin() / (len(path) - 1)
    return min(float(covered + _TURN_AHEAD_M / max(length_m, _TURN_AHEAD_M)), 1.0)


def _other_arms(robot: Robot, arm: int) -> list[int]:
    """Their joints and hands, less what this arm shares with them, such as a waist."""
    joints = [
        {*chain_of(robot, at).columns.tolist(), each.gripper_index, *each.finger_indices}
        for at, each in enumerate(robot.arms)
    ]
    return sorted(set().union(*joints) - joints[arm])
