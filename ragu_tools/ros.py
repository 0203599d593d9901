"""A command's own short-lived ROS node."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from ragu_core.errors import RaguError, one_line
from ragu_nodes import environment


class Client:
    """A node that is spun only while its command waits for something."""

    def __init__(self, node: Any, executor: Any) -> None:
        self.node, self._executor = node, executor

    def spin_until(self, condition: Callable[[], object], timeout_s: float) -> bool:
        deadline = time.monotonic() + timeout_s
        while not condition():
            left_s = deadline - time.monotonic()
            if left_s <= 0:
                return False
            self._executor.spin_once(min(left_s, 0.05))
        return True


def has_ros() -> bool:
    return bool(find_spec("rclpy") and find_spec("ragu"))


def require_ros() -> None:
    environment.prepare()
    try:
        import ragu.msg  # noqa: F401
        import rclpy  # noqa: F401
    except ImportError as error:
        raise RaguError(
            f"this command needs ROS 2 and the built ragu package ({one_line(error)}); run "
            "`make setup`, or source your colcon workspace"
        ) from error


@contextmanager
def ros_client(name: str) -> Iterator[Client]:
    require_ros()
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node(
        f"{name}_{os.getpid()}",
        namespace="ragu",
        context=context,
        enable_rosout=False,
        start_parameter_services=False,
    )
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    try:
        yield Client(node, executor)
    finally:
        executor.shutdown()
        node.destroy_node()
        context.try_shutdown()
