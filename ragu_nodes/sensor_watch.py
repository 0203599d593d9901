"""Telling control's watchdog what the sensors are doing, without decoding an image."""

import math
from collections.abc import Iterable
from functools import partial

from geometry_msgs.msg import WrenchStamped
from rclpy.node import Node

from ragu_core.control.watchdog import Watchdog
from ragu_nodes import messages, topics


class SensorWatch:
    def __init__(self, node: Node, watchdog: Watchdog) -> None:
        self._node, self._watchdog = node, watchdog
        self._watched: set[str] = set()
        topics.WRENCH.subscribe(node, self._on_wrench)

    def watch(self, names: Iterable[str]) -> None:
        """Raises InputError for a topic that is not a sensor's."""
        for name in set(names) - self._watched:
            topics.sensor(name).subscribe(self._node, partial(self._on_sensor, name), raw=True)
            self._watched.add(name)

    def used(self) -> messages.Used:
        """The messages that the watchdog is going by."""
        measured = self._watchdog.measured
        state = [(topics.JOINT_STATES.name, measured[0])] if measured else []
        return [*state, *self._watchdog.sensor_stamps_ns.items()]

    def _on_sensor(self, name: str, serialized: bytes) -> None:
        if name in self._watchdog.sensor_stamps_ns:
            self._watchdog.sensor_stamps_ns[name] = messages.stamp_in(serialized)

    def _on_wrench(self, message: WrenchStamped) -> None:
        force = message.wrench.force
        self._watchdog.force_n = math.hypot(force.x, force.y, force.z)
