"""One command a tick: chunk timing, the watchdog, and limits last. It reads no clock."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.control.chunk import Chunk
from ragu_core.control.limiter import Limiter, Unlimited
from ragu_core.control.playback import Playback
from ragu_core.control.watchdog import Watchdog, fresh
from ragu_core.control.workspace import Workspace
from ragu_core.errors import InputError, RaguError
from ragu_core.robot.description import Robot
from ragu_core.settings import ControlSettings, PolicySettings

# How far past its limits a joint may be read, or be asked for, before the number is nonsense.
_PLAUSIBLE_EXCESS = 2.0
_IN_RANGE_RAD = 0.02
# A servo rests this far under its command, and would sink again if it were sent its own reading.
_SAG_RAD = 0.03
_HOME_PACE = 0.95  # leaves some speed with which to make up for a late tick
_LONGEST_TICK_NS = 10**9
# A slow policy's chunk has to last until the next has been computed, and this much longer.
_SLOW_POLICY_SLACK_S = 0.5


class Controller:
    """`holding` says why the arm is not following a chunk, and is None while it is. A hold ends
    with the next good chunk. `fault` says why the arm stopped itself, which only `run` undoes."""

    def __init__(
        self,
        robot: Robot,
        settings: ControlSettings,
        image_timeout_s: float = PolicySettings().image_timeout_s,
    ) -> None:
        self._robot, self._settings = robot, settings
        self.watchdog = Watchdog(robot, settings, image_timeout_s)
        self.workspace = Workspace(robot, settings)
        self._limiter: Limiter | Unlimited | None = None
        self._playback: Playback | None = None
        self._running = self.homing = False
        self._not_before_ns = self._command_ns = self._run_ns = 0
        self._followed_ns: int | None = None
        self._latency_s = 0.0
        self._opening: list[int] = []
        self.last_command: Floats | None = None
        self.stepping_from = robot.home
        """Where the last command is a step from, for a robot that takes steps and not goals."""
        self.holding: str | None = "not started"
        self.fault: str | None = None

    def run(self, now_ns: int) -> None:
        """Start or resume: follow chunks planned from now on."""
        self.stop(now_ns)
        self._running, self.fault, self._run_ns = True, None, now_ns
        self.watchdog.restart()
        self.hold(now_ns, "waiting for a chunk")

    def stop(self, now_ns: int) -> None:
        """Brake, and follow nothing until `run`."""
        self._running, self.homing, self._followed_ns = False, False, None
        self.hold(now_ns, "stopped")

    def hold(self, now_ns: int, reason: str) -> None:
        """Brake, and follow only chunks planned from now on."""
        self._playback, self._not_before_ns, self.holding = None, now_ns, reason

    def home(self, now_ns: int) -> None:
        """Go slowly to the home pose, by a straight line in joint space, and stop there."""
        if self._limiter:
            raise RaguError("the arm is still moving")
        robot, joints = self._robot, self._joints(now_ns)
        self.run(now_ns)
        gripping = self._still_gripping(joints)
        share = np.linspace(0, 1, 200)
        eased = (1 - np.cos(np.pi * share))[:, None] / 2
        rows = np.where(robot.is_gripper, gripping, joints + eased * (robot.home - joints))
        fastest_rad_s = self._settings.home_speed_rad_s
        travel_s = np.pi / 2 * np.ptp(rows, axis=0).max() / (_HOME_PACE * fastest_rad_s)
        self._limiter = self._limiter_at(gripping, fastest_rad_s)
        stamps_ns = now_ns + (share * (robot.period_ns + 1e9 * travel_s)).astype(np.int64)
        self._follow(Chunk(now_ns, stamps_ns, rows, np.zeros_like(rows)), joints, now_ns)
        self.homing = True

    def open_gripper(self, arm: int, now_ns: int) -> None:
        """Free whatever an arm holds while it is not running. No other joint moves."""
        joints, last = self._still_gripping(self._joints(now_ns)), self.last_command
        if last is not None and np.abs(last - joints).max() < _SAG_RAD:
            joints = last
        self._limiter = self._limiter or self._limiter_at(joints)
        hand = self._robot.arms[arm]
        self._opening += [hand.gripper_index, *hand.finger_indices]

    def check_in_range(self, now_ns: int) -> None:
        """Raise RaguError if following a chunk would first take the arm back within its bounds."""
        robot, joints = self._robot, self._joints(now_ns)
        outside = np.maximum(robot.lower - joints, joints - robot.upper) * ~robot.is_gripper
        if self._settings.limits and outside.max() > _IN_RANGE_RAD:
            name = robot.joint_names[outside.argmax()]
            raise RaguError(f"{name} is outside its limits, as in a sleep pose; home the arm first")
        if self._settings.limits and (breach := self.workspace.breach(joints)):
            raise RaguError(f"{breach}; home the arm first, or correct that setting")

    def set_joints(self, stamp_ns: int, joints: Floats) -> None:
        check_plausible(self._robot, joints, "a joint state")
        self.watchdog.measured = stamp_ns, joints

    def set_chunk(self, chunk: Chunk, now_ns: int, sensors: Mapping[str, int] = {}) -> None:
        """Late and reordered chunks are dropped. One that does not start near the arm stops it,
        and a nonsensical one raises InputError.

        `sensors` has the stamps of the images that it was planned from; they must keep coming.
        """
        playing, watchdog, timeout_s = self._playback, self.watchdog, self._settings.chunk_timeout_s
        oldest_ns = playing.chunk.observed_ns if playing else self._not_before_ns
        wanted = self._running and not self.homing and chunk.observed_ns >= oldest_ns
        if not (wanted and watchdog.measured):
            return
        if playing and chunk.observed_ns == oldest_ns:
            check_plausible(self._robot, chunk.nominal + chunk.residual, "a chunk")
            self._playback = replace(playing, chunk=chunk)
            return
        latency_s = abs(now_ns - chunk.observed_ns) * 1e-9
        if latency_s > timeout_s:
            if not playing:
                self.holding = f"a chunk took {latency_s:.1f} s, over control.chunk_timeout_s"
            return
        if jump := self._jump(chunk, watchdog.measured[1], latency_s):
            self._trip(now_ns, jump)
            return
        check_plausible(self._robot, chunk.nominal + chunk.residual, "a chunk")
        heard = watchdog.sensor_stamps_ns
        # A camera that is new to us cannot have been heard yet, so its time-out runs from now.
        watchdog.sensor_stamps_ns = {t: max(ns, heard.get(t, now_ns)) for t, ns in sensors.items()}
        if not watchdog.stale(now_ns):
            self._latency_s = latency_s
            self._follow(chunk, watchdog.measured[1], now_ns)

    def tick(self, now_ns: int) -> Floats | None:
        """The joint vector (D,) to reach one period from now, or None while there is nothing to
        command: before the first chunk, and at rest after a stop."""
        period_ns = self._robot.period_ns
        late_ns = now_ns - self._command_ns
        jumped = self._limiter and self._command_ns and abs(late_ns) > _LONGEST_TICK_NS
        # Commands are played a period apart, so a tick that is a little late aims as if on time.
        jitter_ns = max(late_ns % period_ns - period_ns // 100, 0) if late_ns > 0 else 0
        self._command_ns = now_ns + period_ns - (jitter_ns if self._limiter else 0)
        if self._playback:
            self._playback = self._playback.ticked(now_ns, period_ns)
        if self._running:
            self._watch(now_ns, bool(jumped))
        command = self._next_command(now_ns)
        self.watchdog.commanded(command)
        self.last_command = self.last_command if command is None else command
        return command

    def _jump(self, chunk: Chunk, joints: Floats, latency_s: float) -> str | None:
        """Why the chunk cannot be meant for an arm at `joints`, if it cannot. Its first row is
        where the policy saw the arm, and its second is the policy's first action."""
        robot, near_rad = self._robot, self._settings.max_jump_rad
        first, second = chunk.nominal[0], chunk.nominal[:2][-1]
        row_s = (chunk.stamps_ns[:2][-1] - chunk.stamps_ns[0]) * 1e-9
        for gap, allowed in (
            (first + chunk.residual[0] - joints, near_rad + robot.max_speed * latency_s),
            (second - first, np.maximum(near_rad, robot.max_speed * row_s)),
        ):
            too_far = np.abs(gap) * (np.abs(gap) > allowed) * ~robot.is_gripper
            if too_far.any():
                return (
                    f"a chunk starts {too_far.max():.2f} rad from the arm, at "
                    f"{robot.joint_names[too_far.argmax()]}; the policy's action space may be "
                    "wrong, so check policy.actions and the checkpoint's units and joint order"
                )
        return None

    def _still_gripping(self, joints: Floats, unless_told: Floats | None = None) -> Floats:
        """`joints`, with the grippers as they were last told. Commanding a gripper's own reading
        would end its squeeze, and drop what it holds."""
        told = unless_told if self.last_command is None else self.last_command
        if told is None:
            return joints
        return np.where(self._robot.is_gripper, np.clip(told, 0, 1), joints)

    def _limiter_at(self, joints: Floats, fastest_rad_s: float = np.inf) -> Limiter | Unlimited:
        if not self._settings.limits:
            return Unlimited(joints)
        scales = self._settings.speed_scale, self._settings.acceleration_scale
        self.watchdog.commanded(joints)
        return Limiter(self._robot, joints, *scales, fastest_rad_s=fastest_rad_s)

    def _follow(self, chunk: Chunk, joints: Floats, now_ns: int) -> None:
        robot, settings = self._robot, self._settings
        if self._limiter is None:
            first_row = chunk.nominal[0] + chunk.residual[0]
            self._limiter = self._limiter_at(self._still_gripping(joints, first_row))
        if not settings.limits:
            self._playback = Playback.as_planned(chunk)
            return
        self._playback = Playback.join(
            chunk,
            self._limiter.command,
            max(self._command_ns, now_ns),
            robot.is_gripper,
            settings.blend_s,
        )

    def _next_command(self, now_ns: int) -> Floats | None:
        limiter, workspace = self._limiter, self.workspace
        opening, self._opening = self._opening, []
        if limiter:
            self.stepping_from = limiter.command
        if limiter and opening:
            limiter.command = limiter.command.copy()
            limiter.command[opening] = 1.0
        if limiter and self._playback:
            self.holding, self._followed_ns = None, now_ns
            target, chunk = self._playback.target(self._command_ns), self._playback.chunk
            if now_ns < chunk.paused_until_ns:
                # A pause holds the grippers too, unless the operator is working them.
                held = self._robot.is_gripper & (chunk.residual[-1] == 0)
                target = np.where(held, limiter.command, target)
            if isinstance(limiter, Unlimited):
                self.stepping_from = self._playback.before(self._command_ns, self._robot.period_ns)
                return limiter.take(np.where(self._robot.is_gripper, target.clip(0, 1), target))
            command = limiter.towards(
                target if self.homing else workspace.nearest(target),
                partial(workspace.allows, limiter.command),
            )
            if self.homing and workspace.objection:
                self._trip(now_ns, f"on the way home, {workspace.objection}")
            elif self.homing and limiter.at_rest and not self._playback.covers(now_ns):
                self.stop(now_ns)
            return command
        workspace.objection = None
        if limiter and limiter.at_rest and not (self._running or opening):
            self._limiter = None  # the command repeats once, which tells a driver that we are done
        return limiter.brake() if limiter else None

    def _watch(self, now_ns: int, jumped: bool) -> None:
        if jumped:
            self._trip(now_ns, "the clock jumped, or control stood still for a second")
        elif danger := self.watchdog.danger(now_ns):
            self._trip(now_ns, danger)
        elif (stale := self._stale(now_ns)) and self.homing:
            self._trip(now_ns, stale)
        elif stale:
            self.hold(now_ns, stale)
        if self._running and not self._playback and (overdue := self._overdue(now_ns)):
            self._trip(now_ns, overdue)

    def _overdue(self, now_ns: int) -> str | None:
        """Someone may walk up to an arm that has stood still, so it must not start by itself."""
        settings = self._settings
        since_ns, wait_s = self._followed_ns, settings.resume_within_s
        if since_ns is None:
            since_ns, wait_s = self._run_ns, settings.first_chunk_timeout_s
        return None if fresh(since_ns, now_ns, wait_s) else f"held for {wait_s:g} s: {self.holding}"

    def _stale(self, now_ns: int) -> str | None:
        playing = self._playback
        timeout_s = max(self._settings.chunk_timeout_s, 2 * self._latency_s + _SLOW_POLICY_SLACK_S)
        if not playing or self.homing:
            return self.watchdog.stale(now_ns)
        if stale := self.watchdog.stale(now_ns, self.watchdog.sensor_stamps_ns):
            return stale
        if not fresh(playing.chunk.observed_ns, now_ns, timeout_s):
            return f"no chunk planned in the last {timeout_s:g} s"
        return None if playing.covers(self._command_ns) else "the last chunk has run out"

    def _trip(self, now_ns: int, fault: str) -> None:
        self.stop(now_ns)
        self.fault = self.holding = fault

    def _joints(self, now_ns: int) -> Floats:
        if (stale := self.watchdog.stale(now_ns)) or not self.watchdog.measured:
            raise RaguError(stale)
        return self.watchdog.measured[1]


def check_plausible(robot: Robot, joints: Floats, what: str) -> None:
    inside = (joints > robot.lower - _PLAUSIBLE_EXCESS) & (joints < robot.upper + _PLAUSIBLE_EXCESS)
    if not inside.all():
        place = tuple(np.argwhere(~inside)[0])
        raise InputError(f"{what} puts {robot.joint_names[place[-1]]} at {joints[place]:g}")
