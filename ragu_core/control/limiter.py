"""The last thing between a target and the arm: limits on position, speed, acceleration and jerk."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import ruckig

from ragu_core.arrays import Floats
from ragu_core.robot.description import Robot

# Leaves Ruckig's rounding inside the limits, and some speed with which to catch a target up.
_ROUNDING = 1 - 1e-6
_CHASE = 0.98
_STILL = 1e-9


class Motion(NamedTuple):
    """Each is (N,), over the joints that are not grippers."""

    position: Floats
    speed: Floats
    acceleration: Floats


class Limiter:
    """Makes a stream of commands, one a period, that lie on a motion within the limits.

    It starts at rest at `joints`. If those are out of range, it may move towards the range only.
    Whatever the targets, it stays where braking ends inside the range. Grippers pass through.
    """

    previous: Motion
    motion: Motion
    """At the last command; `previous` is at the one before."""

    def __init__(
        self,
        robot: Robot,
        joints: Floats,
        speed_scale: float,
        acceleration_scale: float,
        period_s: float | None = None,
        fastest_rad_s: float = np.inf,
    ) -> None:
        self._robot, self._period_s = robot, period_s or robot.period_s
        self._arm = arm = np.flatnonzero(~robot.is_gripper)
        self._max_speed = _ROUNDING * np.minimum(speed_scale * robot.max_speed[arm], fastest_rad_s)
        self._max_acceleration = _ROUNDING * acceleration_scale * robot.max_acceleration[arm]
        self._max_jerk = _ROUNDING * acceleration_scale * robot.safety.max_jerk[arm]
        self._ruckig, self._trajectory = ruckig.Ruckig(len(arm)), ruckig.Trajectory(len(arm))
        self._chase = self._problem(ruckig.ControlInterface.Position)
        self._stop = self._problem(ruckig.ControlInterface.Velocity)
        self.command = joints
        self.stand()

    @property
    def at_rest(self) -> bool:
        return not (self.motion.speed.any() or self.motion.acceleration.any())

    def towards(self, target: Floats, allows: Callable[[Floats], bool] | None = None) -> Floats:
        """The next command: `target` itself, if the limits allow.

        `allows` sees that command and the braking after it, (T, D). If it objects, we brake now.
        """
        robot, arm = self._robot, self._arm
        lower, upper = np.minimum(robot.lower, self.command), np.maximum(robot.upper, self.command)
        target = np.clip(target, lower, upper)
        motion = self._chased(target[arm])
        if motion is None:
            return self.brake()
        if not (safe := self._can_stop(motion)).all():
            motion = Motion(*np.where(safe, motion, self._braked(self.motion, self._period_s)))
        target[arm] = np.clip(motion.position, lower[arm], upper[arm])
        if allows and not allows(self._braking_from(motion, target)):
            motion = self._braked(self.motion, self._period_s)
        return self._take(motion, target)

    def brake(self) -> Floats:
        """The next command on the quickest way to rest."""
        self._take(self._braked(self.motion, self._period_s), self.command)
        self._target = self.motion.position
        return self.command

    def stand(self) -> None:
        """Take the arm to be at rest at the last command."""
        self._target = position = self.command[self._arm]
        self.previous = self.motion = Motion(position, 0 * position, 0 * position)

    def way_to_rest(self) -> list[Motion]:
        """What `brake` would do from here, a period at a time. The last is at rest."""
        motions = [self._braked(self.motion, self._period_s)]
        while motions[-1].speed.any() or motions[-1].acceleration.any():
            motions.append(self._braked(motions[-1], self._period_s))
        return motions

    def _braking_from(self, motion: Motion, command: Floats) -> Floats:
        self._braked(motion, 0.0)
        path = self._trajectory
        times = np.arange(1, 1 + np.ceil(path.duration / self._period_s)) * self._period_s
        commands = np.tile(command, (1 + len(times), 1))
        for row, time_s in zip(commands[1:], np.minimum(times, path.duration), strict=True):
            row[self._arm] = path.at_time(time_s)[0]
        return commands

    def _take(self, motion: Motion, grippers: Floats) -> Floats:
        # Rounding alone can carry a command that brakes at a limit a hair past it.
        robot, command = self._robot, grippers.copy()
        command[self._arm] = motion.position
        lower, upper = np.minimum(robot.lower, self.command), np.maximum(robot.upper, self.command)
        self.previous, self.motion = self.motion, motion
        self.command = np.clip(command, lower, upper)
        return self.command

    def _chased(self, target: Floats) -> Motion | None:
        """Ruckig aims at a fixed state, and would loop back for one that moves. In a frame that
        travels with the target, the target stands still, and so is followed with no lag."""
        fastest = _CHASE * self._max_speed
        speed = np.clip((target - self._target) / self._period_s, -fastest, fastest)
        self._target, now = target, self.motion
        self._chase.max_velocity = (self._max_speed - speed).tolist()
        self._chase.min_velocity = (-self._max_speed - speed).tolist()
        behind = now.position - (target - speed * self._period_s)
        try:
            left = self._after(
                self._chase, Motion(behind, now.speed - speed, now.acceleration), self._period_s
            )
        except ruckig.RuckigError:  # it has rare numerical failures
            return None
        return Motion(target + left.position, speed + left.speed, left.acceleration)

    def _braked(self, motion: Motion, duration_s: float) -> Motion:
        return self._after(self._stop, motion, duration_s)

    def _after(self, problem: ruckig.InputParameter, motion: Motion, duration_s: float) -> Motion:
        position, speed, acceleration = motion
        problem.current_position = position.tolist()
        problem.current_velocity = speed.tolist()
        problem.current_acceleration = acceleration.tolist()
        if self._ruckig.calculate(problem, self._trajectory) != ruckig.Result.Working:
            raise ruckig.RuckigError("no trajectory")
        state = np.array(self._trajectory.at_time(min(duration_s, self._trajectory.duration)))
        state[1:][np.abs(state[1:]) < _STILL] = 0
        return Motion(*state)

    def _can_stop(self, motion: Motion) -> Floats:
        """(N,) whether each joint has room to brake, both ways. This errs on the safe side."""
        robot, arm, jerk = self._robot, self._arm, self._max_jerk
        sides = np.array([[1.0], [-1.0]])
        pushing = sides * motion.acceleration
        speed = np.maximum(sides * motion.speed + pushing**2 / (2 * jerk), 0)
        # A maker may allow only sqrt(k * room) - c near a limit, as Franka does.
        k, c = robot.safety.near_limit[:, arm]
        needed = speed**2 / np.minimum(2 * self._max_acceleration, k) + (2 * speed + c) * c / k
        needed += 1.5 * speed * self._max_acceleration / jerk
        room = sides * (np.array([robot.upper[arm], robot.lower[arm]]) - motion.position)
        advancing = (speed > 0) | (sides * (motion.position - self.motion.position) > 0)
        return (~advancing | (needed <= room)).all(axis=0)

    def _problem(self, interface: ruckig.ControlInterface) -> ruckig.InputParameter:
        problem = ruckig.InputParameter(len(self._arm))
        problem.control_interface = interface
        problem.synchronization = ruckig.Synchronization.No
        problem.target_position = [0.0] * len(self._arm)
        problem.max_velocity = self._max_speed.tolist()
        problem.max_acceleration = self._max_acceleration.tolist()
        problem.max_jerk = self._max_jerk.tolist()
        return problem


class Unlimited:
    """Stands in for a Limiter where the robot has a controller with limits of its own."""

    at_rest = True

    def __init__(self, joints: Floats) -> None:
        self.command = joints

    def take(self, target: Floats) -> Floats:
        self.command = target
        return target

    def brake(self) -> Floats:
        return self.command
