"""The last thing between a target and the arm: limits on position, speed and acceleration."""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.robot.description import Robot


class Limiter:
    """Makes a stream of commands, one a period, whose differences keep within the limits.

    It starts at rest at `joints`. If those are out of range, it may move towards the range only.
    """

    def __init__(
        self, robot: Robot, joints: Floats, speed_scale: float, acceleration_scale: float
    ) -> None:
        self._robot = robot
        self._max_step = speed_scale * robot.max_speed * robot.period_s
        self._max_change = acceleration_scale * robot.max_acceleration * robot.period_s**2
        self.command = joints
        self._target = joints
        self._step = np.zeros_like(joints)

    @property
    def at_rest(self) -> bool:
        return not self._step.any()

    def towards(self, target: Floats) -> Floats:
        """The next command: `target` itself, if the limits allow."""
        target = np.clip(target, self._robot.lower, self._robot.upper)
        # Follow the target's own motion, and make up lost ground no faster than we can brake.
        behind = self._target - self.command
        step = target - self._target + np.sign(behind) * self._stoppable(np.abs(behind))
        wanted = target - self.command
        self._target = target
        return self._advance(np.clip(step, np.minimum(wanted, 0), np.maximum(wanted, 0)))

    def brake(self) -> Floats:
        """The next command on the quickest way to rest."""
        self._target = self._advance(np.zeros_like(self._step))
        return self.command

    def _advance(self, step: Floats) -> Floats:
        up = self._stoppable(np.maximum(self._robot.upper - self.command, 0))
        down = self._stoppable(np.maximum(self.command - self._robot.lower, 0))
        step = np.clip(step, -np.minimum(down, self._max_step), np.minimum(up, self._max_step))
        self._step = np.clip(step, self._step - self._max_change, self._step + self._max_change)
        # Rounding alone can carry a command that brakes at a limit a hair past it.
        lower = np.minimum(self._robot.lower, self.command)
        upper = np.maximum(self._robot.upper, self.command)
        self.command = np.clip(self.command + self._step, lower, upper)
        return self.command

    def _stoppable(self, room: Floats) -> Floats:
        """The largest step after which braking at the limit ends within `room`."""
        further_steps = np.floor((np.sqrt(1 + 8 * room / self._max_change) - 1) / 2)
        return room / (further_steps + 1) + self._max_change * further_steps / 2
