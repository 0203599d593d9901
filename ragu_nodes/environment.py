"""The process environment that ROS needs. Call `prepare` before anything starts rclpy."""

import contextlib
import os
import sys
from pathlib import Path

from ragu_core.files import shipped


def prepare() -> None:
    # Jazzy's setup script sets the range to SUBNET, so an existing value proves no intent.
    if os.environ.get("RAGU_OPEN_DISCOVERY") != "1":
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        if os.environ.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(shipped("config", "fastdds.xml")))
    if Path(sys.prefix, "share", "ament_index").is_dir():
        os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)


def discovery_hint() -> str:
    """What to add to an error about a missing topic, where discovery is a likely cause."""
    if os.environ.get("ROS_DISTRO") != "humble" or os.environ.get("ROS_LOCALHOST_ONLY") != "1":
        return ""
    return (
        "; on Humble, ragu sees only nodes that were started with ROS_LOCALHOST_ONLY=1, so export "
        "that in their terminals, or set RAGU_OPEN_DISCOVERY=1 in ragu's"
    )


def prefer_this_thread() -> None:
    """Real-time scheduling where the user may have it, at a priority below any robot's driver."""
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))
