"""Which of a bag's topics report the robot's own joints, and what they say."""

import re
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from itertools import islice
from typing import TYPE_CHECKING, Any

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, unknown
from ragu_core.files import shipped
from ragu_core.robot.description import Robot
from ragu_core.robot.wiring import InterbotixWiring, load_wiring

if TYPE_CHECKING:
    from ragu_core.bag import BagReader

_USUAL, _RAGU_RUN = "/joint_states", "/ragu/run"
_JOINT_STATE = "sensor_msgs/msg/JointState"
# A leader arm and a controller's goals use the same joint names as the arm itself.
_NOT_MEASURED = re.compile(r"gello|leader|master|teleop|command|cmd|desired|target|goal")
_MESSAGES_SAMPLED = 500


def arm_prefixes(robot: Robot) -> dict[str, str]:
    """By arm, what its joints' and links' names start with in the URDF, such as `vx300s_left/`."""
    grippers = {arm.name: robot.joint_names[arm.gripper_index] for arm in robot.arms}
    return {arm: "".join(joint.rpartition("/")[:2]) for arm, joint in grippers.items()}


def namespace_prefixes(robot: Robot, driver_file: str = "") -> dict[str, str]:
    """The same by the namespace of each arm's driver, for a driver that has one for each arm."""
    if not (driver_file or shipped("config", "drivers", f"{robot.name}.yaml").exists()):
        return {}
    wiring, prefixes = load_wiring(driver_file, robot), arm_prefixes(robot)
    if not isinstance(wiring, InterbotixWiring):
        return {}
    return {follower.namespace: prefixes[arm] for arm, follower in wiring.arms.items()}


class JointTopics:
    """Joins a bag's joint states into joint vectors. An arm and its gripper may report apart.

    `mapping` holds pairs of `joints` or `joints.ARM`, and a topic. Without any, each joint is
    read from the one topic that reports it.
    """

    def __init__(
        self,
        bag: "BagReader",
        robot: Robot,
        mapping: Sequence[tuple[str, str]] = (),
        driver_file: str = "",
    ) -> None:
        self._bag, self._robot = bag, robot
        self._positions: dict[str, float] = {}
        self.names: dict[str, dict[str, str]] = {}
        """By topic, the robot's name for each joint that is read from it."""
        for name, topic in mapping:
            bag.require_type(name, topic, "JointState")
            arm, prefixes = name.partition(".")[2], arm_prefixes(robot)
            if arm and arm not in prefixes:
                raise unknown("arm", arm, prefixes)
            self.names[topic] = self._names_under(prefixes.get(arm, ""))
        if not mapping and _RAGU_RUN in bag.types:
            self.names[_USUAL] = self._names_under("")
        elif not mapping:
            self._choose(namespace_prefixes(robot, driver_file))

    def fresh(self) -> "JointTopics":
        """A copy that has heard nothing yet, for another pass over the bag."""
        other = copy(self)
        other._positions = {}
        return other

    def heard(self, topic: str, message: Any) -> Floats | None:
        """The joint vector after this message, once every joint has been reported."""
        for name, position in zip(message.name, message.position, strict=False):
            if joint := self.names[topic].get(name):
                self._positions[joint] = position
        if self.missing:
            return None
        return self._robot.from_positions([*self._positions], [*self._positions.values()])

    @property
    def missing(self) -> list[str]:
        return [name for name in self._robot.joint_names if name not in self._positions]

    def _names_under(self, prefix: str) -> dict[str, str]:
        joints = [name for name in self._robot.joint_names if name.startswith(prefix)]
        return {said: name for name in joints for said in (name, name.removeprefix(prefix))}

    def _choose(self, prefixes: dict[str, str]) -> None:
        reporters: dict[str, dict[str, str]] = defaultdict(dict)
        for topic, kind in self._bag.types.items():
            is_state = kind == _JOINT_STATE and topic.endswith("joint_states")
            if not is_state or _NOT_MEASURED.search(topic.lower()):
                continue
            known = self._names_under(prefixes.get(topic.rpartition("/")[0], ""))
            for _, _, data in islice(self._bag.serialized([topic]), _MESSAGES_SAMPLED):
                for said in known.keys() & set(self._bag.decoded(topic, data).name):
                    reporters[known[said]][topic] = said
        for joint in self._robot.joint_names:
            topics = sorted(reporters[joint])
            # A publisher of /joint_states may have started after the sampled messages.
            topic = _USUAL if _USUAL in topics or not topics else topics[0]
            if topic != _USUAL and len(topics) > 1:
                raise InputError(
                    f"{self._bag.path}: {' and '.join(topics)} each report {joint}; name the "
                    "robot's own with --topic joints=TOPIC"
                )
            self.names.setdefault(topic, {})[reporters[joint].get(topic, joint)] = joint
