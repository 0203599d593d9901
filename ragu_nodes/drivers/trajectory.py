"""Any arm behind a stock joint_trajectory_controller."""

import time
from collections import deque
from functools import partial

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import WrenchStamped
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from ragu_core.arrays import Floats
from ragu_core.control.follower import PERIOD_NS
from ragu_core.control.limiter import Limiter, Motion
from ragu_core.errors import InputError, RaguError
from ragu_core.robot.wiring import TrajectoryWiring
from ragu_nodes import messages, topics
from ragu_nodes.drivers.grippers import gripper_for
from ragu_nodes.drivers.link import Link
from ragu_nodes.environment import discovery_hint
from ragu_nodes.node import RaguNode
from ragu_nodes.topics import Topic

_SILENT_NS = 10**9  # the Franka Hand reports only 15 times a second
_CLOCK_JUMP_NS = 100_000_000


class TrajectoryLink(Link):
    """Each message holds the next period's motion and then the way to rest, so the arm stops
    smoothly even if this process dies. It is dated a period ahead, so that a message that comes
    a little late still joins the one before exactly."""

    brakes_by_itself = True

    def __init__(self, node: RaguNode, wiring: TrajectoryWiring) -> None:
        self._node, self._wiring, robot = node, wiring, node.robot
        self._names = [n for n, g in zip(robot.joint_names, robot.is_gripper, strict=True) if not g]
        self._positions: dict[str, float] = {}
        self._stamp_ns = 0
        self._heard_ns = {wiring.gripper.joint_states: 0}
        self._offsets_ns: deque[int] = deque(maxlen=200)
        self._trajectories = Topic(wiring.command_topics[0], JointTrajectory).publisher(node)
        self._gripper = gripper_for(node, wiring.gripper)
        self._reflexes = None
        if wiring.franka:
            from ragu_nodes.drivers.franka import Reflexes

            self._reflexes = Reflexes(node, wiring.franka)
        for name in {wiring.joint_states, wiring.gripper.joint_states}:
            node.listen(Topic(name, JointState, depth=2, lossy=True), partial(self._on_state, name))
        if wiring.wrench:
            self._heard_ns[wiring.wrench] = 0
            self._wrenches = topics.WRENCH.publisher(node)
            node.listen(Topic(wiring.wrench, WrenchStamped, lossy=True), self._on_wrench)

    def read(self) -> tuple[int, Floats]:
        if not self._stamp_ns:
            topic = self._wiring.joint_states
            raise RaguError(f"nothing on {topic} names {self._names[0]}{discovery_hint()}")
        positions = self._positions
        return self._stamp_ns, self._node.robot.from_positions([*positions], [*positions.values()])

    def check(self) -> None:
        if self._reflexes:
            self._reflexes.check()
        for topic, heard_ns in self._heard_ns.items():
            if time.monotonic_ns() - heard_ns > _SILENT_NS:
                raise RaguError(f"nothing on {topic} in the last second")
        if not self._trajectories.get_subscription_count():
            raise RaguError(f"no controller listens on {self._trajectories.topic_name}")

    async def prepare(self) -> None:
        self._gripper.prepare(self._opening(self.read()[1]))

    async def recover(self) -> None:
        await (self._reflexes.recover() if self._reflexes else super().recover())

    def send(self, limiter: Limiter, steady_ns: int) -> None:
        motions = [limiter.previous, limiter.motion, *limiter.way_to_rest()]
        self._trajectories.publish(
            JointTrajectory(
                header=messages.header(steady_ns + max(self._offsets_ns) + PERIOD_NS),
                joint_names=self._names,
                points=[_point(motion, at * PERIOD_NS) for at, motion in enumerate(motions)],
            )
        )

    def grip(self, command: Floats | None) -> None:
        if command is not None:
            self._gripper.command(self._opening(command), self._opening(self.read()[1]))
        self._gripper.tick()

    def halt(self) -> None:
        self._gripper.halt()

    def _opening(self, joints: Floats) -> float:
        return float(joints[self._node.robot.arms[0].gripper_index])

    def _on_state(self, topic: str, message: JointState) -> None:
        if message.header.frame_id == topics.HARDWARE_FRAME:
            return  # our own, where the arm too reports on /joint_states
        if len(message.name) != len(message.position):
            raise InputError(f"a message on {topic} has not one position for each name")
        named, steady_ns = (
            dict(zip(message.name, message.position, strict=True)),
            time.monotonic_ns(),
        )
        robot, wiring = self._node.robot, self._wiring
        finger = robot.joint_names[robot.arms[0].gripper_index]
        if topic == wiring.gripper.joint_states and finger in named:
            self._positions[finger], self._heard_ns[topic] = named[finger], steady_ns
        if topic == wiring.joint_states and all(name in named for name in self._names):
            self._positions |= {name: named[name] for name in self._names}
            self._stamp_ns = messages.stamp_of(message.header)
            self._note_clock(self._stamp_ns - steady_ns)

    def _note_clock(self, offset_ns: int) -> None:
        """Trajectories are dated by the controller's clock, which its quickest message shows best.
        By ours, one that jumped ahead would send the arm on a long, wild curve."""
        offsets = self._offsets_ns
        offsets.append(offset_ns)
        recent = [offsets[-back] for back in range(1, min(len(offsets), 3) + 1)]
        if max(offsets) - max(recent) > _CLOCK_JUMP_NS:
            offsets.clear()
            offsets.extend(recent)

    def _on_wrench(self, message: WrenchStamped) -> None:
        self._heard_ns[self._wiring.wrench or ""] = time.monotonic_ns()
        self._wrenches.publish(message)


def _point(motion: Motion, after_ns: int) -> JointTrajectoryPoint:
    seconds, nanoseconds = divmod(after_ns, 10**9)
    positions, velocities, accelerations = (messages.doubles(np.asarray(each)) for each in motion)
    return JointTrajectoryPoint(
        positions=positions,
        velocities=velocities,
        accelerations=accelerations,
        time_from_start=Duration(sec=seconds, nanosec=nanoseconds),
    )
