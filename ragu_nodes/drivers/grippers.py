"""Grippers that are driven by actions. A goal is sent on a transition only, and one at a time."""

import time
from abc import ABC, abstractmethod
from typing import Any

from rclpy.action import ActionClient, get_action_names_and_types
from rclpy.task import Future
from sensor_msgs.msg import JointState

from ragu_core.errors import RaguError
from ragu_core.robot.wiring import GripperWiring
from ragu_nodes.drivers.link import ANSWER_S
from ragu_nodes.node import RaguNode

_SAME = 0.05


class Gripper(ABC):
    def __init__(self, node: RaguNode, wiring: GripperWiring) -> None:
        self._node, self._wiring = node, wiring
        self._found = 0.0
        self._told_open: bool | None = None
        self._sent_at: float | None = None
        self._handle: Any = None

    def prepare(self, opening: float) -> None:
        """`opening` is the measured one. A half-open gripper may hold something, so it is left
        alone until it is asked for another opening."""
        self._connect()
        self._found, self._told_open = opening, None

    def set(self, opening: float) -> None:
        if self._sent_at is not None:
            if time.monotonic() - self._sent_at > ANSWER_S:
                self._give_up()
            return
        untouched = self._told_open is None and abs(opening - self._found) < _SAME
        if not untouched and self._told_open != (opening > 0.5):
            self._told_open, self._sent_at = bool(opening > 0.5), time.monotonic()
            client, goal = self._goal(self._told_open)
            client.send_goal_async(goal).add_done_callback(self._on_accepted)

    def _on_accepted(self, future: Future) -> None:
        self._handle = handle = future.result()
        if handle.accepted:
            handle.get_result_async().add_done_callback(lambda _: self._on_ended(handle))
        else:
            self._node.report(f"{self._wiring.name} refused a goal")
            self._on_ended(handle)

    def _on_ended(self, handle: Any) -> None:
        if handle is self._handle:
            self._sent_at = self._handle = None

    def _give_up(self) -> None:
        """A blocked Franka Hand would otherwise hang for over a minute."""
        self._node.report(f"{self._wiring.name} did not finish in {ANSWER_S:g} s")
        if self._handle:
            self._handle.cancel_goal_async()
        self._sent_at = self._handle = None

    def _position(self, opening: float) -> float:
        robot = self._node.robot
        return float(robot.to_positions(opening * robot.is_gripper)[robot.is_gripper][0])

    @abstractmethod
    def _connect(self) -> None:
        """Raise RaguError unless the gripper's actions are there."""

    @abstractmethod
    def _goal(self, opens: bool) -> tuple[ActionClient, Any]: ...


class FrankaHand(Gripper):
    def __init__(self, node: RaguNode, wiring: GripperWiring) -> None:
        from franka_msgs.action import Grasp, Move

        super().__init__(node, wiring)
        width_m = 2 * self._position(1.0)
        grasp = Grasp.Goal(width=0.0, speed=wiring.speed_m_s, force=wiring.force_n)
        # The object's width is unknown, so any final width must count as a grasp.
        grasp.epsilon.inner = grasp.epsilon.outer = width_m
        move = Move.Goal(width=width_m, speed=wiring.speed_m_s)
        self._goals = {
            False: (ActionClient(node, Grasp, f"{wiring.name}/grasp"), grasp),
            True: (ActionClient(node, Move, f"{wiring.name}/move"), move),
        }

    def _connect(self) -> None:
        if not all(client.server_is_ready() for client, _ in self._goals.values()):
            raise RaguError(
                f"{self._wiring.name} has no move and grasp actions; is load_gripper on?"
            )

    def _goal(self, opens: bool) -> tuple[ActionClient, Any]:
        return self._goals[opens]


class GripperController(Gripper):
    """ros2_control's, as for a Robotiq. Its action's type differs between Humble and Jazzy."""

    def __init__(self, node: RaguNode, wiring: GripperWiring) -> None:
        from control_msgs import action

        super().__init__(node, wiring)
        self._types = action
        self._client: Any = None
        self._type: Any = None

    def _connect(self) -> None:
        name = f"{self._wiring.name}/gripper_cmd"
        offered = dict(get_action_names_and_types(self._node)).get(name)
        if not offered:
            raise RaguError(f"there is no action {name}")
        if not self._client:
            self._type = getattr(self._types, offered[0].rpartition("/")[2], None)
            if not offered[0].endswith("GripperCommand") or not self._type:
                raise RaguError(f"{name} is a {offered[0]}, not a gripper command")
            self._client = ActionClient(self._node, self._type, name)

    def _goal(self, opens: bool) -> tuple[ActionClient, Any]:
        goal, position, robot = self._type.Goal(), self._position(opens), self._node.robot
        if isinstance(goal.command, JointState):
            goal.command.name = [robot.joint_names[robot.arms[0].gripper_index]]
            goal.command.position, goal.command.effort = [position], [self._wiring.force_n]
        else:
            goal.command.position, goal.command.max_effort = position, self._wiring.force_n
        return self._client, goal


def gripper_for(node: RaguNode, wiring: GripperWiring) -> Gripper:
    return (FrankaHand if wiring.kind == "franka-hand" else GripperController)(node, wiring)
