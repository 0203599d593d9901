"""The simulated FR3's servos, which behave as a trajectory controller's do."""

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_core.robot.description import load_robot
from ragu_sim.worlds.world import World


class FrankaWorld(World):
    """The FR3 and its hand in a MuJoCo scene."""

    _goal: Floats
    _speed: Floats
    _steps_to_goal: int

    def __init__(self, spec: mujoco.MjSpec) -> None:
        super().__init__(load_robot("franka"), spec)
        *self._servos, self._hand = (self.model.actuator(n).id for n in self.robot.joint_names)
        self._in_act = self.model.actuator_actadr[self._servos]
        _, stiffness, damping = self.model.actuator_biasprm[self._servos, :3].T
        self._servo_lag_s = damping / stiffness
        self.reset(self.robot.home)

    def command(self, joints: Floats) -> None:
        """The arm moves to `joints` over one control period. The hand only opens or closes."""
        here = self._goal - self._speed * self._steps_to_goal * self.model.opt.timestep
        self._goal = joints[:-1]
        self._steps_to_goal = round(self.robot.period_ns / self._step_ns)
        self._servo(here, (self._goal - here) / (self._steps_to_goal * self.model.opt.timestep))
        self.data.ctrl[self._hand] = self.robot.to_positions(np.where(joints > 0.5, 1.0, 0.0))[-1]

    def hide_offset(self, arm: int, offset_m: Floats) -> None:
        """The hand sits off its flange, and the wrist camera does not. Shifting the base would be
        no failure here: the camera would move with the fingers, and see it."""
        hand = self.data.body("hand")
        self.model.body("hand").pos += self.data.body("fr3_link7").xmat.reshape(3, 3).T @ offset_m
        self.model.camera("wrist").pos -= hand.xmat.reshape(3, 3).T @ offset_m

    def _settle(self, joints: Floats) -> None:
        self.data.joint("fr3_finger_joint2").qpos = self.data.joint("fr3_finger_joint1").qpos
        self._goal = joints[:-1]
        self._speed = np.zeros_like(self._goal)
        self._steps_to_goal = 0
        self.command(joints)

    def _step(self, steps: int) -> None:
        moving = min(steps, self._steps_to_goal)
        super()._step(moving)
        self._steps_to_goal -= moving
        if steps > moving:
            self._servo(self._goal, np.zeros_like(self._goal))
            super()._step(steps - moving)

    def _servo(self, position: Floats, speed: Floats) -> None:
        # Leading the goal by the servo's lag is the same as feeding the speed forward.
        self._speed = speed
        self.data.act[self._in_act] = position + self._servo_lag_s * speed
        self.data.ctrl[self._servos] = speed
