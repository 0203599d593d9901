"""ALOHA's followers, through interbotix_xs_modules."""

import numpy as np
from interbotix_xs_modules.xs_robot.core import InterbotixRobotXSCore
from rclpy.wait_for_message import wait_for_message
from sensor_msgs.msg import JointState

from ragu_core.arrays import Floats
from ragu_core.control.grip import servo_target
from ragu_core.control.limiter import Limiter
from ragu_core.errors import InputError, RaguError
from ragu_core.robot.wiring import FollowerWiring, InterbotixWiring
from ragu_nodes import messages
from ragu_nodes.drivers.link import Link, ask
from ragu_nodes.environment import discovery_hint
from ragu_nodes.node import RaguNode

_JOINTS = ("waist", "shoulder", "elbow", "forearm_roll", "wrist_angle", "wrist_rotate")
_GRIPPER_MODE = "current_based_position"
_APPEARS_S = 15.0
_SQUEEZING_MA = 100.0


class AlohaLink(Link):
    """Of the library it uses the core alone, and of that only what does not block: its arm class
    sleeps, and silently drops a command from the sleep pose."""

    def __init__(self, node: RaguNode, wiring: InterbotixWiring) -> None:
        self._node = node
        self._followers = [_Follower(node, wiring.arms[arm.name]) for arm in node.robot.arms]
        names = [name.rpartition("/")[2] for name in node.robot.joint_names]
        if names != [*_JOINTS, "left_finger"] * len(self._followers):
            raise InputError(
                f"the interbotix driver needs arms with the joints {', '.join(_JOINTS)}"
            )

    def read(self) -> tuple[int, Floats]:
        stamps_ns, joints = zip(*(follower.read() for follower in self._followers), strict=True)
        now_ns = self._node.now_ns()
        return max(stamps_ns, key=lambda ns: abs(ns - now_ns)), np.concatenate(joints)

    async def prepare(self) -> None:
        for follower in self._followers:
            await follower.check_arm()
        for follower in self._followers:
            await follower.prepare_gripper()

    def send(self, limiter: Limiter, steady_ns: int) -> None:
        for follower, row in zip(self._followers, limiter.command.reshape(-1, 7), strict=True):
            follower.core.robot_write_commands("arm", row[:6].tolist())

    def grip(self, command: Floats | None) -> None:
        if command is not None:
            for follower, row in zip(self._followers, command.reshape(-1, 7), strict=True):
                follower.grip(float(np.clip(row[6], 0, 1)))


class _Follower:
    def __init__(self, node: RaguNode, wiring: FollowerWiring) -> None:
        self._node, self.wiring, self._name = node, wiring, wiring.namespace
        self._target: float | None = None
        if node.settings.guidance.enabled:
            wiring.check_guidable()
        topic = f"{self._name}/joint_states"
        # The library would wait for ever.
        if not wait_for_message(JointState, node, topic, time_to_wait=_APPEARS_S)[0]:
            raise RaguError(
                f"nothing on {topic} in {_APPEARS_S:g} s; start aloha_bringup first"
                + discovery_hint()
            )
        self.core = InterbotixRobotXSCore(wiring.model, self._name[1:], node=node)

    def read(self) -> tuple[int, Floats]:
        """As in ALOHA's own code, a gripper is read at its finger and commanded at its motor."""
        joints = self._positions(*_JOINTS, "left_finger")
        joints[6] = self.wiring.state(joints[6])
        return messages.stamp_of(self.core.joint_states.header), joints

    def grip(self, command: float) -> None:
        """A servo keeps its last target, so only a change is sent."""
        measured = float(np.clip(self.read()[1][6], 0, 1))
        target = servo_target(command, measured, self._target)
        if target is not None and target != self._target:
            self.core.robot_write_joint_command("gripper", self.wiring.motor_rad(target))
        self._target = target

    async def check_arm(self) -> None:
        """Changing a mode drops torque, and with it a raised arm, so we only look."""
        node, core = self._node, self.core
        info = await ask(node, core.srv_get_info, cmd_type="group", name="arm")
        if (info.mode, info.profile_type) != ("position", "velocity"):
            raise RaguError(
                f"{self._name} is in {info.mode} mode with a {info.profile_type} profile; put it "
                "to sleep, and start it in position mode with a velocity profile"
            )
        torque = await ask(
            node, core.srv_get_reg, cmd_type="group", name="arm", reg="Torque_Enable"
        )
        if not all(torque.values):  # Interbotix's simulator has none to report
            raise RaguError(f"{self._name} has its torque off")
        self.wiring.check_gripper(*self._positions("left_finger", "gripper"))

    async def prepare_gripper(self) -> None:
        """It boots in a mode that would read radians as metres. Only its own motor is switched."""
        node, core, gripper = self._node, self.core, {"cmd_type": "single", "name": "gripper"}
        self._target = None
        if (await ask(node, core.srv_get_info, **gripper)).mode == _GRIPPER_MODE:
            return
        currents_ma = dict(zip(core.joint_states.name, core.joint_states.effort, strict=False))
        if abs(currents_ma.get("gripper", 0.0)) > _SQUEEZING_MA:
            raise RaguError(
                f"{self._name}'s gripper is squeezing, and switching it to {_GRIPPER_MODE} would "
                "let go; take out what it holds, or open it"
            )
        await ask(
            node, core.srv_set_op_modes, **gripper, mode=_GRIPPER_MODE, profile_type="velocity"
        )
        if (await ask(node, core.srv_get_info, **gripper)).mode != _GRIPPER_MODE:
            raise RaguError(f"{self._name}'s gripper did not switch to {_GRIPPER_MODE}")

    def _positions(self, *names: str) -> Floats:
        state = self.core.joint_states
        named = dict(zip(state.name, state.position, strict=False))
        if missing := [name for name in names if name not in named]:
            raise RaguError(f"{self._name}/joint_states has no {', '.join(missing)}")
        return np.array([named[name] for name in names])
