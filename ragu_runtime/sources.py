"""The names of the sensors. Each is also its ROS topic."""

import re

JOINTS = "/joint_states"
OBJECTS = "/ragu/objects"
"""Positions (N, 3) that are part of a policy's observation."""
OBJECT_POSES = "/ragu/object_poses"
"""Named objects that the user has located, for guidance."""
STATE = "/ragu/state"
"""The policy's own state vector, which only a loop of the user's own has."""
EPISODE = "/ragu/episode"
"""Its key is the time of the last start or resume."""


def image(camera: str) -> str:
    return f"/ragu/cameras/{camera}/image"


def rgbd(camera: str) -> str:
    return f"/ragu/cameras/{camera}/rgbd"


def camera_of(source: str) -> str | None:
    """The camera whose images or frames these are."""
    match = re.fullmatch(r"/ragu/cameras/([^/]{1,100})/(image|rgbd)", source)
    return match and match[1]
