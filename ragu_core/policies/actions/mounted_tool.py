"""The free-floating tool on the end of a real arm: kinematics one way, and the IK the other."""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.compiling import plain
from ragu_core.errors import InputError, RaguError
from ragu_core.policies.interface import StandIn
from ragu_core.robot import free_tool
from ragu_core.robot.chain import chain_of, tool_poses
from ragu_core.robot.description import Robot
from ragu_core.robot.ik import Solver, solve
from ragu_core.robot.kinematics import usual_weights

_DAMPING, _STEPS, _SOLVED_M = 1e-4, 20, 1e-5
_REACHED_M, _REACHED_RAD = 0.005, 0.05


class OutOfReachError(RaguError):
    """A policy has asked for a tool pose that the arm cannot take."""


class MountedTool:
    """Converts between the joint vectors of a robot with one arm and the free-floating tool's."""

    def __init__(self, robot: Robot) -> None:
        if len(robot.arms) > 1:
            raise InputError(
                f"a tool pose is for a robot with one arm, and {robot.name} has "
                f"{len(robot.arms)}; write a robot file that lists only that arm"
            )
        self._robot, self._chain, self._arm = robot, chain_of(robot), robot.arms[0]
        weights = usual_weights(len(self._chain.columns))
        self._solver = Solver(weights, _DAMPING, _STEPS, _SOLVED_M)
        # An arm that lets its orientation give way is judged by its position alone.
        self._reached_rad = _REACHED_RAD if weights[3] == 1 else np.inf
        self._tool_chain = chain_of(free_tool.free_tool())
        self.to_arm(self.to_tool(robot.home[None]), robot.home)  # compiles before the arm waits

    def to_tool(self, rows: Floats) -> Floats:
        """(H, 7) from the arm's (H, D)."""
        openings = rows[:, self._arm.gripper_index]
        return free_tool.joints_at(tool_poses(self._chain, rows), openings, np.zeros(7))

    def to_arm(self, tool_rows: Floats, present: Floats) -> Floats:
        """(H, D) from (H, 7). The arm waits at the last row that it can reach, gripper and all,
        and a first row out of reach is refused."""
        rows, lacking = self._solved(tool_rows, present)
        short_m, short_rad = np.linalg.norm(lacking.reshape(-1, 2, 3), axis=2).T
        missed = (short_m > _REACHED_M) | (short_rad > self._reached_rad)
        if missed[0]:
            raise OutOfReachError(
                f"the policy wants the tool {tool_rows[0, :3].round(3).tolist()} m from the base, "
                f"which {self._robot.name} misses by {1000 * short_m[0]:.0f} mm and "
                f"{np.degrees(short_rad[0]):.0f} degrees; check the action space's base and tool"
            )
        if missed.any():
            rows[missed.argmax() :] = rows[missed.argmax() - 1]
        return rows

    def stand_in(self, present: Floats) -> StandIn:
        return StandIn(self._tool_chain, lambda tool_rows: self._solved(tool_rows, present)[0])

    def _solved(self, tool_rows: Floats, present: Floats) -> tuple[Floats, Floats]:
        """Each row starts from the one before, so that the elbow never changes sides."""
        rows, lacking = np.empty((len(tool_rows), len(present))), np.empty((len(tool_rows), 6))
        joints = plain(present[None])
        for row, goal in enumerate(free_tool.poses_of(tool_rows)):
            joints, error = solve(self._chain, self._solver, joints, plain(goal[:3, :, None]))
            rows[row], lacking[row] = joints[0], error[:, 0]
        rows[:, [self._arm.gripper_index, *self._arm.finger_indices]] = tool_rows[:, -1:]
        return rows, lacking
