"""Guidance over an episode: the candidate followed, its slack, whose turn it is, the gripper."""

from dataclasses import replace

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.guidance.gripping import GripperGate
from ragu_core.guidance.handover import Handover, Zone
from ragu_core.guidance.itinerary import Itinerary
from ragu_core.guidance.phases import Phase
from ragu_core.guidance.replay import Replay
from ragu_core.guidance.steering import Course, Steering
from ragu_core.guidance.turns import Turns
from ragu_core.policies.interface import Observation, Policy
from ragu_core.retrieval.routes import USUAL_SIGMA_M, Routes
from ragu_core.robot.chain import ToolPath, chain_of, tool_path
from ragu_core.robot.description import Robot
from ragu_core.settings import GuidanceSettings

_NEAR_M = 0.07
_WATCHED_WITHIN = 1.5  # handover radii
_ARRIVED_M = 0.008
_DOUBT = (0.5, 3.0)  # the least and the most that uncertainty scales the slack by
_WRIST_MARGIN_RAD = 0.05


class Guidance:
    chosen: int | None
    trusted: bool
    """Whether the last chunk was handed over to the policy, unsteered."""

    def __init__(
        self, robot: Robot, settings: GuidanceSettings, routes: Routes, period_s: float
    ) -> None:
        """`period_s` is the time between the policy's rows."""
        if routes.arm >= len(robot.arms):
            raise InputError(f"the paths are for arm {routes.arm}, which {robot.name} has not")
        self._robot, self._settings, self._period_s = robot, settings, period_s
        self._chain, self._arm = chain_of(robot, routes.arm), robot.arms[routes.arm]
        self._idle = _other_arms(robot, routes.arm)
        self._itinerary = Itinerary(routes, settings)
        self._first: Floats | None = None
        self._replay: Replay | None = None
        self._is_gripping = self._policy_grasped = self._policy_missed = False
        self._try_afresh()

    def follow(self, routes: Routes) -> None:
        """Carry on in the same phase, along new routes if an object has moved."""
        before = self._itinerary.routes
        if routes is not before and not np.array_equal(routes.paths, before.paths):
            self._itinerary.routes = routes
            self._try_afresh()

    def _try_afresh(self) -> None:
        self.chosen, self.trusted = None, False
        self._turns = Turns(self._settings.patience_s)
        category, opening = self._itinerary.category, self._itinerary.opening
        work = "grip" if category.lifts or opening else "wipe" if category.grasps else "push"
        self._handover = Handover(work, opening, self._period_s)
        self._gate = GripperGate(self._settings.gripper_timeout_s)

    def sample(
        self, policy: Policy, seen: Observation, rng: np.random.Generator, corrected: bool = False
    ) -> Floats:
        """The policy's chunk (H, D), guided.

        While an operator's correction is in effect the policy gets no slack: it would see the
        correction through its cameras as an error, and steer it out again.
        """
        settings, itinerary = self._settings, self._itinerary
        self._first = seen.joints if self._first is None else self._first
        here = tool_path(self._chain, seen.joints[None])
        self._update(seen, here.positions[0])
        insists = self._turns.insists or settings.replay or (corrected and settings.patience_s > 0)
        course = self._course(here, seen.joints, insists)
        if self._is_gripping and not insists:
            rows, self.trusted = policy.sample(seen, rng), True
        elif settings.replay:
            arm = itinerary.routes.arm
            self._replay = self._replay or Replay(self._robot, arm, seen.joints, self._period_s)
            rows, self.chosen = self._replay.rows(course, seen.joints, settings.speed_m_s), 0
        else:
            kept = self.chosen if settings.keep_candidate else None
            zone = None if insists else self._zone(course.tool_m)
            steering = Steering(self._chain, settings, course, self._period_s, kept)
            if zone:
                gripper = self._arm.gripper_index
                steering.trusts = lambda at, plan: self._handover.judge(at, plan[:, gripper], zone)
            rows = policy.sample(seen, rng, steering)
            self.chosen, self.trusted = steering.chosen, steering.trusted
            self._handover.trusted = self.trusted
        if settings.weight and settings.hold_other_arms:
            rows[:, self._idle] = self._first[self._idle]
        if settings.weight and settings.gripper_radius_m and not self.trusted:
            self._work_gripper(rows, course.paths[0, -1], insists, seen.stamp_ns)
        return rows

    def _update(self, seen: Observation, tool: Floats) -> None:
        itinerary, before = self._itinerary, self._itinerary.phase
        opening = seen.joints[self._arm.gripper_index]
        itinerary.update(seen.stamp_ns, tool, opening, self._may_end())
        # A policy that has begun to close or open its fingers knows best when to move off.
        self._is_gripping = self.trusted and itinerary.fingers_busy
        if itinerary.phase != before:
            if itinerary.phase == Phase.REACH:
                self._policy_missed = self._policy_grasped
            self._policy_grasped = self.trusted
            self._try_afresh()
        work = itinerary.paths()[0, -1:] if itinerary.phase == Phase.CARRY else itinerary.work()
        trusted = self._handover.trusted
        self._turns.update(seen.stamp_ns, trusted or Zone(work, _NEAR_M).holds(tool), trusted)

    def _may_end(self) -> bool:
        """A stroke is not given up until the policy has had a second turn to finish it."""
        is_final = self._turns.insists and not self._turns.is_first_round
        return self._itinerary.category.lifts or self._settings.replay or is_final

    def _zone(self, tool: Floats) -> Zone | None:
        """Where the policy may take over, if it may now. Its miss gives guidance the next try,
        and a drawer that is in hand has only one way to go."""
        itinerary, radius_m = self._itinerary, self._settings.handover_m
        if itinerary.phase == Phase.REACH:
            may = not (itinerary.reopening or itinerary.routes.searching)
        else:
            may = itinerary.phase == Phase.CARRY and itinerary.category.name != "open"
        is_near = Zone(itinerary.work(), _WATCHED_WITHIN * radius_m).holds(tool)
        return (
            Zone(itinerary.work(), radius_m)
            if may and is_near and not self._policy_missed
            else None
        )

    def _doubt(self) -> float:
        sigma_m = self._itinerary.routes.sigmas_m[self._itinerary.phase != Phase.REACH]
        return float(np.clip(sigma_m / USUAL_SIGMA_M, *_DOUBT))

    def _course(self, here: ToolPath, joints: Floats, insists: bool) -> Course:
        settings, itinerary = self._settings, self._itinerary
        paths, reaching = itinerary.paths(), itinerary.phase == Phase.REACH
        if settings.towards == "waypoint":
            return Course(paths[:1, [-1, -1]], here.positions[0], settings.tube_m)
        in_contact = not (reaching or itinerary.category.lifts)
        is_strict = insists or in_contact or itinerary.dwell_s
        tube_m = 0.0 if is_strict else settings.tube_m * self._doubt()
        course = Course(paths, here.positions[0], tube_m, itinerary.dwell_s)
        heading_rad = itinerary.routes.grasp_heading_rad
        if (reaching or in_contact) and settings.align_grasp and heading_rad is not None:
            turn_rad = self._turn(here, joints, heading_rad) if reaching else 0.0
            course = replace(course, heading_rad=here.headings[0], turn_rad=turn_rad)
        return course

    def _turn(self, here: ToolPath, joints: Floats, heading_rad: float) -> float:
        """The shorter way to that heading or its opposite, unless the wrist cannot go so far."""
        turn = (heading_rad - here.headings[0] + np.pi / 2) % np.pi - np.pi / 2
        wrist, robot = self._chain.columns[-1], self._robot
        after = joints[wrist] + turn * here.jacobians[0, 5, wrist]
        if robot.lower[wrist] + _WRIST_MARGIN_RAD < after < robot.upper[wrist] - _WRIST_MARGIN_RAD:
            return turn
        return turn - np.copysign(np.pi, turn)

    def _work_gripper(self, rows: Floats, waypoint: Floats, insists: bool, now_ns: int) -> None:
        settings, itinerary, slack = self._settings, self._itinerary, max(self._doubt(), 1)
        phase, state = itinerary.phase, itinerary.opening
        openings = rows[:, self._arm.gripper_index]
        offsets = tool_path(self._chain, rows).positions - waypoint
        distances = np.linalg.norm(offsets, axis=1)
        if phase == Phase.REACH:
            # Perception knows an object's height far better than its place on the table.
            distances[offsets[:, 2] > settings.grasp_height_m * slack] = np.inf
            stays = itinerary.reopening or itinerary.routes.searching
        else:
            stays = phase == Phase.DONE or not self._may_end()
        nearest = np.minimum.accumulate(distances)
        if stays or not itinerary.category.grasps:
            openings[:] = state
        elif insists:
            openings[:] = np.where(nearest < _ARRIVED_M, 1 - state, state)
        else:
            self._gate.apply(openings, nearest > settings.gripper_radius_m * slack, state, now_ns)
        rows[:, list(self._arm.finger_indices)] = openings[:, None]


def _other_arms(robot: Robot, arm: int) -> list[int]:
    """Their joints and hands, less what this arm shares with them, such as a waist."""
    joints = [
        {*chain_of(robot, at).columns.tolist(), each.gripper_index, *each.finger_indices}
        for at, each in enumerate(robot.arms)
    ]
    return sorted(set().union(*joints) - joints[arm])
