"""A robot in MuJoCo that takes commands and reports joints the way a real driver does."""

from types import TracebackType

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_core.robot.description import Robot
from ragu_sim.cameras import Cameras


class World:
    """The scene names each joint, and the servo on it, as the robot's URDF does."""

    def __init__(self, robot: Robot, spec: mujoco.MjSpec) -> None:
        self.robot = robot
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self.cameras = Cameras(self.model, self.data)
        self._in_qpos = [self.model.joint(name).qposadr[0] for name in robot.joint_names]
        servos = np.array([self.model.actuator(name).id for name in robot.joint_names])
        self._arm_servos, self._gripper_servos = servos[~robot.is_gripper], servos[robot.is_gripper]
        self._in_act = self.model.actuator_actadr[self._arm_servos]
        _, stiffness, damping = self.model.actuator_biasprm[self._arm_servos, :3].T
        self._servo_lag_s = damping / stiffness
        self._step_ns = round(self.model.opt.timestep * 1e9)
        self.reset(robot.home)

    def __enter__(self) -> "World":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.cameras.close()

    def reset(self, joints: Floats) -> None:
        """Everything back to the scene's start, and the robot at rest at `joints`."""
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[self._in_qpos] = self.robot.to_positions(joints)
        for leader, follower in zip(self.model.eq_obj1id, self.model.eq_obj2id, strict=True):
            self.data.joint(follower).qpos = self.data.joint(leader).qpos
        self._owed_ns = 0
        self._goal = joints[~self.robot.is_gripper]
        self._speed = np.zeros_like(self._goal)
        self._steps_to_goal = 0
        self.command(joints)
        mujoco.mj_forward(self.model, self.data)

    @property
    def joints(self) -> Floats:
        """The measured joint vector."""
        return self.robot.from_positions(self.robot.joint_names, self.data.qpos[self._in_qpos])

    def command(self, joints: Floats) -> None:
        """Move to `joints` over one control period, then stay. A gripper only opens or closes."""
        is_gripper = self.robot.is_gripper
        here = self._goal - self._speed * self._steps_to_goal * self.model.opt.timestep
        self._goal = joints[~is_gripper]
        self._steps_to_goal = round(self.robot.period_ns / self._step_ns)
        self._servo(here, (self._goal - here) / (self._steps_to_goal * self.model.opt.timestep))
        opened = self.robot.to_positions(np.where(joints > 0.5, 1.0, 0.0))
        self.data.ctrl[self._gripper_servos] = opened[is_gripper]

    def advance(self, duration_ns: int) -> None:
        steps, self._owed_ns = divmod(self._owed_ns + duration_ns, self._step_ns)
        moving = min(steps, self._steps_to_goal)
        mujoco.mj_step(self.model, self.data, moving)
        self._steps_to_goal -= moving
        if steps > moving:
            self._servo(self._goal, np.zeros_like(self._goal))
            mujoco.mj_step(self.model, self.data, steps - moving)

    def _servo(self, position: Floats, speed: Floats) -> None:
        # Leading the goal by the servo's lag is the same as feeding the speed forward.
        self._speed = speed
        self.data.act[self._in_act] = position + self._servo_lag_s * speed
        self.data.ctrl[self._arm_servos] = speed
