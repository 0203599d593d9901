"""The nodes' health on /diagnostics: each says its own, and some listen for the others'."""

import math
import time
from collections.abc import Callable, Iterable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from ragu_nodes import messages, topics

HEARTBEAT_S = 0.5
_PROBLEM_LASTS_NS = 3 * 10**9
_MOST_PROBLEMS = 10


class Health:
    """One node's heartbeat, with its recent problems and its figures."""

    def __init__(self, node: Node, robot: str, figures: Callable[[], dict[str, object]]) -> None:
        self._node, self._robot, self._figures = node, robot, figures
        self._problems: dict[str, int] = {}
        self._diagnostics = topics.DIAGNOSTICS.publisher(node)

    def report(self, problem: str) -> None:
        """Log a problem once, and show it for as long as it keeps coming up."""
        if problem not in self._problems:
            if len(self._problems) >= _MOST_PROBLEMS:
                return
            self._node.get_logger().error(problem)
        self._problems[problem] = self._node.get_clock().now().nanoseconds

    def publish(self) -> None:
        now_ns = self._node.get_clock().now().nanoseconds
        self._problems = {
            problem: last_ns
            for problem, last_ns in self._problems.items()
            if abs(now_ns - last_ns) < _PROBLEM_LASTS_NS
        }
        status = DiagnosticStatus(
            name=f"ragu/{self._node.get_name()}",
            level=DiagnosticStatus.ERROR if self._problems else DiagnosticStatus.OK,
            message="; ".join(self._problems) or "ok",
            hardware_id=self._robot,
            values=[KeyValue(key=key, value=str(value)) for key, value in self._figures().items()],
        )
        self._diagnostics.publish(DiagnosticArray(header=messages.header(now_ns), status=[status]))


class Roster:
    """What each of the named nodes last said of itself."""

    def __init__(self, node: Node, names: Iterable[str], timeout_s: float) -> None:
        self._timeout_s, self._names = timeout_s, {f"ragu/{name}": name for name in names}
        self._heard = dict.fromkeys(self._names.values(), (-math.inf, DiagnosticStatus()))
        topics.DIAGNOSTICS.subscribe(node, self._hear)

    def statuses(self) -> dict[str, DiagnosticStatus | None]:
        """None for a node that has been silent for too long."""
        since = time.monotonic() - self._timeout_s
        return {name: status if at >= since else None for name, (at, status) in self._heard.items()}

    def absence(self) -> str | None:
        """Who is missing, if anyone."""
        silent = [f"ragu/{name}" for name, status in self.statuses().items() if not status]
        return f"waiting for {', '.join(silent)}" if silent else None

    def _hear(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if name := self._names.get(status.name):
                self._heard[name] = time.monotonic(), status
