"""Grippers that are driven by actions, and so open or close fully."""

import time
from abc import ABC, abstractmethod
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient, get_action_names_and_types
from rclpy.task import Future
from sensor_msgs.msg import JointState

from ragu_core.control.grip import FULLY_OPEN, should_open
from ragu_core.errors import RaguError
from ragu_core.robot.wiring import GripperWiring
from ragu_nodes.drivers.link import ANSWER_S
from ragu_nodes.node import RaguNode

_TRIES = 3
_RETRY_AFTER_S = 0.2


class _Goal:
    """One goal, from its sending to its end. `failure` says how it ended badly, if it did."""

    def __init__(self, client: ActionClient, request: Any, opens: bool) -> None:
        self.opens, self.sent_at = opens, time.monotonic()
        self.ended = self._cancelled = False
        self.failure: str | None = None
        self._handle: Any = None
        client.send_goal_async(request).add_done_callback(self._on_answer)

    def cancel(self) -> None:
        """Now, or as soon as the goal is accepted."""
        self._cancelled = True
        if self._handle and not self.ended:
            self._handle.cancel_goal_async()

    def _on_answer(self, future: Future) -> None:
        if not future.result().accepted:
            self.ended, self.failure = True, "it refused the goal"
            return
        self._handle = future.result()
        self._handle.get_result_async().add_done_callback(self._on_result)
        if self._cancelled:
            self.cancel()

    def _on_result(self, future: Future) -> None:
        status, result = future.result().status, future.result().result
        # Unless it has `allow_stalling`, a gripper controller aborts when it meets the object.
        holds = not self.opens and getattr(result, "stalled", False)
        if status != GoalStatus.STATUS_SUCCEEDED and not holds:
            self.failure = getattr(result, "error", "") or "it aborted the goal"
        self.ended = True


class Gripper(ABC):
    """Sends a goal at each change between open and closed, one at a time, and again if it fails.

    Cancelling a grasp takes the force off the fingers, so only a wish to open ever does that.
    """

    def __init__(self, node: RaguNode, wiring: GripperWiring) -> None:
        self._node, self._wiring = node, wiring
        self._wants_open: bool | None = None
        self._is_open: bool | None = None
        self._running: _Goal | None = None
        self._overdue_grasps: list[_Goal] = []
        self._failures, self._retry_at = 0, 0.0

    def prepare(self, measured: float) -> None:
        """Called on arming. A grasp is remembered, since a Franka Hand fails a second one, unless
        someone has opened the fingers meanwhile."""
        self._connect()
        if self._is_open or measured > FULLY_OPEN:
            self._is_open = None

    def command(self, opening: float, measured: float) -> None:
        wants_open = should_open(opening, measured, self._wants_open)
        if wants_open != self._wants_open:
            self._wants_open, self._failures = wants_open, 0

    def halt(self) -> None:
        """Called on disarming. Fingers that are opening stop, and a grasp goes on."""
        self._wants_open = None
        if self._running and self._running.opens:
            self._running.cancel()
            self._running = None

    def tick(self) -> None:
        """Raises RaguError once a goal has failed too often."""
        if self._running:
            self._follow(self._running)
        opens = self._wants_open
        if self._running or opens in (None, self._is_open) or time.monotonic() < self._retry_at:
            return
        while opens and self._overdue_grasps:
            self._overdue_grasps.pop().cancel()
        self._is_open = None
        self._running = _Goal(*self._goal(bool(opens)), bool(opens))

    def _follow(self, goal: _Goal) -> None:
        if goal.ended:
            failure = goal.failure
        elif time.monotonic() - goal.sent_at > ANSWER_S:
            # A blocked Franka Hand would otherwise hang for over a minute.
            failure = f"it did not finish in {ANSWER_S:g} s"
            if goal.opens:
                goal.cancel()
            else:
                self._overdue_grasps.append(goal)
        else:
            return
        self._running = None
        if not failure:
            self._is_open = goal.opens
            return
        problem = f"{self._wiring.name} did not {'open' if goal.opens else 'close'}: {failure}"
        self._failures += goal.opens == self._wants_open
        if self._failures >= _TRIES:
            raise RaguError(f"{problem}, {_TRIES} times; check the gripper, then enable again")
        self._node.report(problem)
        self._retry_at = time.monotonic() + _RETRY_AFTER_S

    def _position(self, opening: float) -> float:
        robot = self._node.robot
        return float(robot.to_positions(opening * robot.is_gripper)[robot.is_gripper][0])

    @abstractmethod
    def _connect(self) -> None:
        """Raise RaguError unless the gripper's actions are there."""

    @abstractmethod
    def _goal(self, opens: bool) -> tuple[ActionClient, Any]: ...


class FrankaHand(Gripper):
    """franka_gripper, which opens by `move` and closes by `grasp`."""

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
