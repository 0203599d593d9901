"""Listening to /tf_static, where a camera's driver says where its optical frames are."""

from collections.abc import Sequence
from typing import Any

from ragu_core.perception.mount import Mount
from ragu_nodes.topics import Topic

STATIC_FRAMES = "/tf_static"


def follow_static_frames(node: Any, mounts: Sequence[Mount]) -> None:
    try:
        from tf2_msgs.msg import TFMessage
    except ImportError:  # it comes with every ROS install, but not with the ROS wheels
        return

    def receive(message: Any) -> None:
        for mount in mounts:
            mount.add_static(message.transforms)

    Topic(STATIC_FRAMES, TFMessage, depth=100, latched=True).subscribe(node, receive)
