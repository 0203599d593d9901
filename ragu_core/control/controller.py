"""One command a tick: chunk timing, the watchdog, and limits last. It reads no clock."""

from dataclasses import replace

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.control.chunk import Chunk
from ragu_core.control.limiter import Limiter
from ragu_core.control.playback import Playback
from ragu_core.errors import InputError
from ragu_core.robot.description import Robot
from ragu_core.settings import ControlSettings

# How far past its limits a joint may be read, or be asked for, before the number is nonsense.
_PLAUSIBLE_EXCESS = 2.0


class Controller:
    """`holding` says why the arm is not following a chunk, and is None while it is."""

    def __init__(self, robot: Robot, settings: ControlSettings) -> None:
        self._robot, self._settings = robot, settings
        self._measured: tuple[int, Floats] | None = None
        self._limiter: Limiter | None = None
        self._playback: Playback | None = None
        self._running = False
        self._not_before_ns = 0
        self._command_ns = 0
        self.holding: str | None = "not started"

    def run(self, now_ns: int) -> None:
        """Start or resume: follow chunks planned from now on."""
        self._running = True
        self._hold(now_ns, "waiting for a chunk")

    def stop(self, now_ns: int) -> None:
        """Brake, and follow nothing until `run`."""
        self._running = False
        self._hold(now_ns, "stopped")

    def set_joints(self, stamp_ns: int, joints: Floats) -> None:
        self._check_plausible(joints, "a joint state")
        self._measured = stamp_ns, joints

    def set_chunk(self, chunk: Chunk, now_ns: int) -> None:
        """Late and reordered chunks are dropped. A nonsensical one raises InputError."""
        playing = self._playback
        oldest_ns = playing.chunk.observed_ns if playing else self._not_before_ns
        fresh = _fresh(chunk.observed_ns, now_ns, self._settings.chunk_timeout_s)
        if not (self._running and self._measured and fresh and chunk.observed_ns >= oldest_ns):
            return
        self._check_plausible(chunk.nominal + chunk.residual, "a chunk")
        if playing and chunk.observed_ns == playing.chunk.observed_ns:
            self._playback = replace(playing, chunk=chunk)
            return
        settings = self._settings
        if self._limiter is None:
            self._limiter = Limiter(
                self._robot, self._measured[1], settings.speed_scale, settings.acceleration_scale
            )
        self._playback = Playback.join(
            chunk,
            self._limiter.command,
            max(self._command_ns, now_ns),
            self._robot.is_gripper,
            settings.blend_s,
        )

    def refuse(self, now_ns: int, error: InputError) -> None:
        """Whatever sent a bad chunk is not to be trusted with the one now playing either."""
        if self._running:
            self._hold(now_ns, str(error))

    def tick(self, now_ns: int) -> Floats | None:
        """The joint vector (D,) to reach one period from now, or None while there is nothing to
        command: before the first chunk, and at rest after a stop."""
        self._command_ns = now_ns + self._robot.period_ns
        if self._playback:
            self._playback = self._playback.ticked(now_ns, self._robot.period_ns)
        if self._running and (fault := self._fault(now_ns)):
            self._hold(now_ns, fault)
        if self._limiter and self._playback:
            self.holding = None
            return self._limiter.towards(self._playback.target(self._command_ns))
        if self._limiter and self._limiter.at_rest and not self._running:
            self._limiter = None
        return self._limiter.brake() if self._limiter else None

    def _fault(self, now_ns: int) -> str | None:
        settings = self._settings
        if not self._measured or not _fresh(self._measured[0], now_ns, settings.state_timeout_s):
            return f"no joint state in the last {settings.state_timeout_s:g} s"
        if not self._playback:
            return None
        if not _fresh(self._playback.chunk.observed_ns, now_ns, settings.chunk_timeout_s):
            return f"no chunk planned in the last {settings.chunk_timeout_s:g} s"
        return None if self._playback.covers(self._command_ns) else "the last chunk has run out"

    def _hold(self, now_ns: int, reason: str) -> None:
        self._playback, self._not_before_ns, self.holding = None, now_ns, reason

    def _check_plausible(self, joints: Floats, what: str) -> None:
        robot = self._robot
        inside = (joints > robot.lower - _PLAUSIBLE_EXCESS) & (
            joints < robot.upper + _PLAUSIBLE_EXCESS
        )
        if not inside.all():
            place = tuple(np.argwhere(~inside)[0])
            raise InputError(f"{what} puts {robot.joint_names[place[-1]]} at {joints[place]:g}")


def _fresh(stamp_ns: int, now_ns: int, timeout_s: float) -> bool:
    # A stamp far in the future is as untrustworthy as an old one.
    return abs(now_ns - stamp_ns) <= timeout_s * 1e9
