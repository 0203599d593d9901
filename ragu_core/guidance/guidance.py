"""Guidance over an episode: the candidate followed, its slack, whose turn it is, the gripper."""

from dataclasses import replace
from functools import partial

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, RaguError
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
_WIDE_OPEN = 0.98


class GaveUpError(RaguError):
    """Guidance has tried as often as it may."""


class Guidance:
    """Guides a policy's chunks over one episode, along the routes of one task."""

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
        self._idle_at: Floats | None = None
        self._last: tuple[int, Floats] | None = None
        self._running_ns = self._misses = 0
        self._replay: Replay | None = None
        self._is_gripping = self._policy_grasped = self._policy_missed = False
        self._try_afresh()

    def follow(self, routes: Routes) -> None:
        """Carry on in the same phase, along new routes if an object has moved."""
        before = self._itinerary.routes
        if routes is not before and not np.array_equal(routes.paths, before.paths):
            self._itinerary.routes, self._itinerary.moved_by_m = routes, None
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
        here = tool_path(self._chain, seen.joints[None])
        self._update(seen, here.positions[0])
        watches_policy = corrected and self._anchor_correction(seen, here)
        if self._handover.trusted and self._handover.work != "grip":
            corrected = False  # a stroke has no one spot to take over from the policy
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
            zone = self._zone(course.tool_m) if watches_policy or not insists else None
            steering = Steering(self._chain, settings, course, self._period_s, kept)
            if zone:
                steering.trusts = partial(self._judge, zone, may_take_over=not insists)
            rows = policy.sample(seen, rng, steering)
            self.chosen, self.trusted = steering.chosen, steering.trusted
            if not (zone and watches_policy):
                self._handover.trusted = self.trusted
        if settings.weight and settings.hold_other_arms:
            rows[:, self._idle] = self._held_still(seen, rows[0])[self._idle]
        if settings.weight and settings.gripper_radius_m and not self.trusted:
            self._work_gripper(rows, course.paths[0, -1], insists, self._running_ns)
        self._last = seen.stamp_ns, rows
        return rows

    def _judge(self, zone: Zone, positions: Floats, plan: Floats, may_take_over: bool) -> bool:
        is_sure = self._handover.judge(positions, plan[:, self._arm.gripper_index], zone)
        return is_sure and may_take_over

    def _anchor_correction(self, seen: Observation, here: ToolPath) -> bool:
        """A correction is meant from where the policy was going, so once the policy is sure of a
        spot, the waypoint moves there. Returns whether it has yet to be."""
        itinerary, handover = self._itinerary, self._handover
        is_settled = itinerary.moved_by_m is not None or not self._settings.correct_from_policy
        if is_settled or handover.work != "grip":
            return False
        if not handover.trusted or handover.spot_m is None:
            return True
        moved_by_m = handover.spot_m - itinerary.paths()[0, -1]
        if seen.correction is not None and not self.trusted:
            # A policy that has seen the correction may have aimed off by any share of it.
            offset = here.jacobians[0, :3] @ seen.correction
            share = -(moved_by_m @ offset) / max(offset @ offset, 1e-12)
            moved_by_m = moved_by_m + np.clip(share, 0, 1) * offset
        itinerary.moved_by_m = moved_by_m
        return False

    def _held_still(self, seen: Observation, first_row: Floats) -> Floats:
        """(D,) where the arms were at the start, with their grippers as they had been told. To
        command a gripper's own reading would end its squeeze."""
        if self._idle_at is None:
            told = np.minimum(seen.joints, first_row) if seen.commanded is None else seen.commanded
            is_ajar = self._robot.is_gripper & (seen.joints < _WIDE_OPEN)
            self._idle_at = np.where(is_ajar, np.clip(told, 0, 1), seen.joints)
        return self._idle_at

    def _told(self, seen: Observation) -> float | None:
        """The gripper's command: control's, or failing that our last chunk's."""
        if seen.commanded is not None:
            return seen.commanded[self._arm.gripper_index]
        if not self._last:
            return None
        then_ns, rows = self._last
        row = int((seen.stamp_ns - then_ns) * 1e-9 / self._period_s) - 1
        return rows[np.clip(row, 0, len(rows) - 1), self._arm.gripper_index]

    def _update(self, seen: Observation, tool: Floats) -> None:
        itinerary, before = self._itinerary, self._itinerary.phase
        was_reopening, opening = itinerary.reopening, seen.joints[self._arm.gripper_index]
        itinerary.update(seen.stamp_ns, tool, opening, self._may_end(), self._told(seen))
        if self._last:
            # Time in which the arm stood still does not count against the policy, or for it.
            elapsed_ns = max(seen.stamp_ns - self._last[0], 0)
            ran_out = elapsed_ns * 1e-9 > len(self._last[1]) * self._period_s
            self._running_ns += 0 if seen.interrupted or ran_out else elapsed_ns
            self._misses += itinerary.reopening and not was_reopening
        # A policy that has begun to close or open its fingers knows best when to move off.
        self._is_gripping = self.trusted and itinerary.fingers_busy
        if itinerary.phase != before:
            if itinerary.phase == Phase.REACH:
                self._policy_missed = self._policy_grasped
            self._policy_grasped = self.trusted
            self._try_afresh()
        work = itinerary.paths()[0, -1:] if itinerary.phase == Phase.CARRY else itinerary.work()
        trusted = self._handover.trusted
        self._turns.update(self._running_ns, trusted or Zone(work, _NEAR_M).holds(tool), trusted)
        if self._misses >= self._settings.max_grasps and self._settings.weight:
            raise GaveUpError(
                f"gave up after {self._misses} grasps that held nothing; is the object there? "
                "Start again to look for it afresh"
            )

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
