"""How far short of a point an arm falls, within its joints' limits, and so which arm to use."""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.compiling import plain
from ragu_core.robot.chain import chain_of, tool_path
from ragu_core.robot.description import Robot
from ragu_core.robot.ik import Solver, solve

_CELL_M = 0.03
_STEPS, _DAMPING = 16, 1e-3
_POSITION_ALONE = np.repeat([1.0, 0.0], 3)
_SHORTFALL_WEIGHT = 10.0


class Reach:
    """Asks of a robot's arms which points they can put their tools at."""

    def __init__(self, robot: Robot) -> None:
        self._solver = Solver(_POSITION_ALONE, _DAMPING, _STEPS, _CELL_M / 10)
        self._chains = [chain_of(robot, arm) for arm in range(len(robot.arms))]
        self.shortfalls(0, robot.home, np.zeros((1, 3)))  # compiles before the arm is waiting

    def tool(self, arm: int, joints: Floats) -> Floats:
        return tool_path(self._chains[arm], joints[None]).positions[0]

    def best_arm(self, joints: Floats, waypoints_m: Floats) -> int:
        """Of the arms that reach every waypoint (N, 3), the one nearest the first."""
        costs = [
            np.linalg.norm(self.tool(arm, joints) - waypoints_m[0])
            + _SHORTFALL_WEIGHT * self.shortfalls(arm, joints, waypoints_m).sum()
            for arm in range(len(self._chains))
        ]
        return int(np.argmin(costs))

    def shortfalls(self, arm: int, joints: Floats, points_m: Floats) -> Floats:
        """(...) for points (..., 3), in metres. Neighbours share one solution, which starts from
        `joints` and is for the position alone."""
        cells = np.round(points_m.reshape(-1, 3) / _CELL_M).astype(np.int64)
        _, first, cell_of = np.unique(
            cells @ [1, 2**20, 2**40], return_index=True, return_inverse=True
        )
        goals = np.zeros((3, 4, len(first)))
        goals[:, 3] = points_m.reshape(-1, 3)[first].T
        rows = plain(np.tile(joints, (len(first), 1)))
        _, lacking = solve(self._chains[arm], self._solver, rows, goals)
        return np.linalg.norm(lacking[:3], axis=0)[cell_of].reshape(points_m.shape[:-1])
