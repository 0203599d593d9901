"""A hardware driver's own motion along the commands, which stays smooth when they do not come."""

from collections import deque

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.control.limiter import Limiter
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings

PERIOD_NS = 20_000_000
# Commands are already limited. Following them closely takes some room above that.
_HEADROOM = 2.0
_HURRY = 1.1
_BLEND_TICKS = 15


class Follower:
    """Plays commands at the pace at which they were made, whenever they arrive.

    `limiter` is None while there is nothing to send. `lost` is set once the commands have broken
    off in mid-motion for longer than the time-out. `playing` is the command whose grippers are
    now due, and is None from a halt until the next one.
    """

    def __init__(self, robot: Robot, settings: Settings) -> None:
        self._robot, self._settings = robot, settings
        self._pace = PERIOD_NS / robot.period_ns
        self._patience = settings.driver.command_timeout_s * 1e9 / PERIOD_NS
        self.limiter: Limiter | None = None
        self._commands: deque[Floats] = deque()
        self._set_point: Floats | None = None
        self._gap, self._blended = np.zeros_like(robot.home), 0
        self.halt()

    def halt(self) -> None:
        """Forget the commands, and brake."""
        self.playing: Floats | None = None
        self._end_stream()

    def forget_set_point(self) -> None:
        """The arm's controller may no longer be holding our last command."""
        self._set_point = None

    def hear(self, command: Floats, measured: Floats) -> None:
        limiter = self.limiter or self._start(command, measured)
        if not self._commands:
            self._commands.append(limiter.command - self._gap)
        arm = ~self._robot.is_gripper
        self._ends_at_rest = np.array_equal(command[arm], self._commands[-1][arm])
        self._commands.append(command)
        self._hurrying = self._ahead() > 1 + self._pace + 1e-6

    def tick(self) -> Floats | None:
        """The joints (D,) to reach one driver period from now."""
        limiter, commands = self.limiter, self._commands
        if limiter is None:
            return None
        self._blended = min(self._blended + 1, _BLEND_TICKS)
        gap = self._gap * (1 + np.cos(np.pi * self._blended / _BLEND_TICKS)) / 2
        if self._ahead() > 1e-6:
            self._starved = 0
            self._place += min(self._pace * (_HURRY if self._hurrying else 1), self._ahead())
            while self._place > 1 + 1e-6:
                commands.popleft()
                self._place -= 1
            self.playing = commands[1]
            target = commands[0] + self._place * (commands[1] - commands[0]) + gap
            return limiter.towards(np.where(self._robot.is_gripper, commands[1], target))
        self._starved += 1
        self.lost = bool(commands) and not self._ends_at_rest and self._starved > self._patience
        command = limiter.towards(commands[-1] + gap) if self._ends_at_rest else limiter.brake()
        if limiter.at_rest and self._starved > self._patience and not self.lost:
            self.limiter, self._set_point = None, command
            self._end_stream()
        return command

    def miss(self, ticks: int, arm_braked: bool) -> None:
        """The driver itself was late. An arm with the way to rest in hand has been following it;
        any other has been standing at its last command."""
        if self.limiter and arm_braked:
            for _ in range(min(ticks, len(self.limiter.way_to_rest()))):
                self.limiter.brake()
        elif self.limiter and ticks > 2:
            self.limiter.stand()

    def _start(self, command: Floats, measured: Floats) -> Limiter:
        """A loaded arm rests some way from its controller's set-point, and commands begin where
        it rests. Stepping the set-point there would jolt it, so the gap is blended away."""
        robot, control = self._robot, self._settings.control
        start = measured = np.where(robot.is_gripper, command, measured)
        if self._set_point is not None:
            held = np.where(robot.is_gripper, command, self._set_point)
            if np.abs(held - measured).max() <= control.max_tracking_error_rad:
                start = held
        if np.abs(command - measured).max() < np.abs(command - start).max():
            self._gap, self._blended = start - measured, 0
        self.limiter = Limiter(
            robot,
            start,
            min(_HEADROOM * control.speed_scale, 1),
            min(_HEADROOM * control.acceleration_scale, 1),
            PERIOD_NS * 1e-9,
        )
        return self.limiter

    def _end_stream(self) -> None:
        self._commands.clear()
        self._gap = np.zeros_like(self._gap)
        self._place, self._starved = 0.0, 0
        self._hurrying = self._ends_at_rest = self.lost = False

    def _ahead(self) -> float:
        return len(self._commands) - 1 - self._place
