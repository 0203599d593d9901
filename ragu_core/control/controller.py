"""One command a tick: chunk timing, the watchdog, and limits last. It reads no clock."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.control.chunk import Chunk
from ragu_core.control.limiter import Limiter
from ragu_core.control.playback import Playback
from ragu_core.control.watchdog import Watchdog, fresh
from ragu_core.control.workspace import Workspace
from ragu_core.errors import InputError, RaguError
from ragu_core.robot.description import Robot
from ragu_core.settings import ControlSettings, PolicySettings

# How far past its limits a joint may be read, or be asked for, before the number is nonsense.
_PLAUSIBLE_EXCESS = 2.0
_IN_RANGE_RAD = 0.02
_LONGEST_TICK_NS = 10**9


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
        self._limiter: Limiter | None = None
        self._playback: Playback | None = None
        self._running = self.homing = False
        self._not_before_ns = self._command_ns = 0
        self._followed_ns: int | None = None
        self._gripping: Floats | None = None
        self.holding: str | None = "not started"
        self.fault: str | None = None

    def run(self, now_ns: int) -> None:
        """Start or resume: follow chunks planned from now on."""
        self.stop(now_ns)
        self._running, self.fault = True, None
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
        # The grippers stay as they were told, or a held object would be dropped.
        gripping = joints if self._gripping is None else self._gripping
        share = np.linspace(0, 1, 200)
        eased = (1 - np.cos(np.pi * share))[:, None] / 2
        rows = np.where(robot.is_gripper, gripping, joints + eased * (robot.home - joints))
        travel_s = np.pi / 2 * np.ptp(rows, axis=0).max() / self._settings.home_speed_rad_s
        stamps_ns = now_ns + (share * (robot.period_ns + 1e9 * travel_s)).astype(np.int64)
        self._follow(Chunk(now_ns, stamps_ns, rows, np.zeros_like(rows)), joints, now_ns)
        self.homing = True

    def check_in_range(self, now_ns: int) -> None:
        robot, joints = self._robot, self._joints(now_ns)
        outside = np.maximum(robot.lower - joints, joints - robot.upper) * ~robot.is_gripper
        if outside.max() > _IN_RANGE_RAD:
            name = robot.joint_names[outside.argmax()]
            raise RaguError(f"{name} is outside its limits, as in a sleep pose; home the arm first")

    def set_joints(self, stamp_ns: int, joints: Floats) -> None:
        check_plausible(self._robot, joints, "a joint state")
        self.watchdog.measured = stamp_ns, joints

    def set_chunk(self, chunk: Chunk, now_ns: int, sensors: Mapping[str, int] = {}) -> None:
        """Late and reordered chunks are dropped. A nonsensical one raises InputError.

        `sensors` has the stamps of the images that it was planned from; they must keep coming.
        """
        playing, watchdog = self._playback, self.watchdog
        oldest_ns = playing.chunk.observed_ns if playing else self._not_before_ns
        timely = fresh(chunk.observed_ns, now_ns, self._settings.chunk_timeout_s)
        wanted = self._running and not self.homing and timely and chunk.observed_ns >= oldest_ns
        if not (wanted and watchdog.measured):
            return
        check_plausible(self._robot, chunk.nominal + chunk.residual, "a chunk")
        if playing and chunk.observed_ns == playing.chunk.observed_ns:
            self._playback = replace(playing, chunk=chunk)
            return
        heard = watchdog.sensor_stamps_ns
        watchdog.sensor_stamps_ns = {t: max(ns, heard.get(t, ns)) for t, ns in sensors.items()}
        if not watchdog.stale(now_ns):
            self._follow(chunk, watchdog.measured[1], now_ns)

    def refuse(self, now_ns: int, error: InputError) -> None:
        """Whatever sent a bad chunk is not to be trusted with the one now playing either."""
        if self._running and not self.homing:
            self.hold(now_ns, str(error))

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
        self._gripping = self._gripping if command is None else command
        return command

    def _follow(self, chunk: Chunk, joints: Floats, now_ns: int) -> None:
        robot, settings = self._robot, self._settings
        if self._limiter is None:
            self._limiter = Limiter(
                robot, joints, settings.speed_scale, settings.acceleration_scale
            )
            self.watchdog.commanded(joints)
        self._playback = Playback.join(
            chunk,
            self._limiter.command,
            max(self._command_ns, now_ns),
            robot.is_gripper,
            settings.blend_s,
        )

    def _next_command(self, now_ns: int) -> Floats | None:
        limiter, workspace = self._limiter, self.workspace
        if limiter and self._playback:
            self.holding, self._followed_ns = None, now_ns
            target = self._playback.target(self._command_ns)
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
        if limiter and limiter.at_rest and not self._running:
            self._limiter = None  # the command repeats once, which tells a driver that we are done
        return limiter.brake() if limiter else None

    def _watch(self, now_ns: int, jumped: bool) -> None:
        wait_s = self._settings.resume_within_s
        if jumped:
            self._trip(now_ns, "the clock jumped, or control stood still for a second")
        elif danger := self.watchdog.danger(now_ns):
            self._trip(now_ns, danger)
        elif (stale := self._stale(now_ns)) and self.homing:
            self._trip(now_ns, stale)
        elif stale:
            self.hold(now_ns, stale)
        # Someone may walk up to an arm that has stood still, so it must not start by itself.
        if not (self._playback or self._followed_ns is None) and not fresh(
            self._followed_ns, now_ns, wait_s
        ):
            self._trip(now_ns, f"held for {wait_s:g} s: {self.holding}")

    def _stale(self, now_ns: int) -> str | None:
        playing, timeout_s = self._playback, self._settings.chunk_timeout_s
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
