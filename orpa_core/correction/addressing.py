"""Which arm an operator means."""

import numpy as np

from ragu_core.control.chunk import Chunk
from ragu_core.robot.kinematics import Kinematics

_WORKING_M = 0.005
_ROUND_NOW_NS = np.array([-(10**9) // 2, 10**9 // 2])


def arm_meant(
    kinematics: Kinematics, name: str | None, plan: Chunk | None, now_ns: int, last: int | None
) -> int | str:
    """The arm named, or the one that is working, or the `last` meant; or why none can be had."""
    robot = kinematics.robot
    names = [arm.name for arm in robot.arms]
    if name:
        return names.index(name) if name in names else f"{robot.name} has no {name} arm"
    if plan and len(names) > 1:
        (before, after), at = plan.nominal_at(now_ns + _ROUND_NOW_NS), kinematics.tool_position
        travel = [np.linalg.norm(at(after, arm) - at(before, arm)) for arm in range(len(names))]
        *_, second, first = np.argsort(travel)
        if travel[first] > max(_WORKING_M, 2 * travel[second]):
            return int(first)
        if travel[second] > _WORKING_M:
            return "both arms are working; name one, as in 'left arm too high'"
    return "neither arm is working; name one, as in 'left arm too high'" if last is None else last
