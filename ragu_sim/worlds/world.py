"""A robot in MuJoCo that takes commands and reports joints the way a real driver does."""

from abc import ABC, abstractmethod
from types import TracebackType

import mujoco
import pinocchio as pin

from ragu_core.arrays import Floats
from ragu_core.robot.description import Robot
from ragu_sim.sensors.cameras import Cameras


class World(ABC):
    """A robot and its scene in MuJoCo.

    The scene names each joint as the robot's URDF does, and has a site at each tool frame.
    """

    def __init__(self, robot: Robot, spec: mujoco.MjSpec) -> None:
        self.robot = robot
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self.cameras = Cameras(self.model, self.data)
        self._in_qpos = [self.model.joint(name).qposadr[0] for name in robot.joint_names]
        self._step_ns = round(self.model.opt.timestep * 1e9)
        self._owed_ns = 0
        self._as_built = self.model.body_pos.copy(), self.model.cam_pos.copy()

    def __enter__(self) -> "World":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.cameras.close()

    def reset(self, joints: Floats) -> None:
        """Everything back to the scene's start, and the robot at rest at `joints`."""
        mujoco.mj_resetData(self.model, self.data)
        self.model.body_pos, self.model.cam_pos = self._as_built
        self._owed_ns = 0
        self.place(joints)
        self._settle(joints)

    def place(self, joints: Floats) -> None:
        """Put the robot at `joints` with no physics."""
        self.data.qpos[self._in_qpos] = self.robot.to_positions(joints)
        self.refresh()

    def refresh(self) -> None:
        """Bring the poses of bodies and cameras up to date with qpos."""
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        mujoco.mj_camlight(self.model, self.data)

    @property
    def joints(self) -> Floats:
        """The measured joint vector."""
        return self.robot.from_positions(self.robot.joint_names, self.data.qpos[self._in_qpos])

    def true_tool(self, arm: int) -> pin.SE3:
        """Where the fingertips really are, which a hidden offset puts off their kinematics."""
        site = self.data.site(self.robot.arms[arm].tool_frame)
        return pin.SE3(site.xmat.reshape(3, 3).copy(), site.xpos.copy())

    def advance(self, duration_ns: int) -> None:
        steps, self._owed_ns = divmod(self._owed_ns + duration_ns, self._step_ns)
        self._step(steps)

    def _step(self, steps: int) -> None:
        mujoco.mj_step(self.model, self.data, steps)

    @abstractmethod
    def command(self, joints: Floats) -> None:
        """Head for `joints`, and stay there until the next command."""

    @abstractmethod
    def hide_offset(self, arm: int, offset_m: Floats) -> None:
        """Until the next reset, put the fingertips (3,) off from where the joints say they are."""

    @abstractmethod
    def _settle(self, joints: Floats) -> None:
        """Set whatever else belongs to being at rest at `joints`."""
