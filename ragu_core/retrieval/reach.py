"""How far short of a point an arm falls, within its joints' limits, and so which arm to use."""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.robot.chain import chain_of, tool_path
from ragu_core.robot.description import Robot

_CELL_M = 0.03
_STEPS, _MAX_STEP_M = 16, 0.12
_DAMPING = 1e-3 * np.eye(3)
_SHORTFALL_WEIGHT = 10.0


class Reach:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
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
        """(...) for points (..., 3), in metres. Neighbours share one solution by damped least
        squares from `joints`, for the position alone."""
        cells = np.round(points_m.reshape(-1, 3) / _CELL_M).astype(np.int64)
        _, first, cell_of = np.unique(
            cells @ [1, 2**20, 2**40], return_index=True, return_inverse=True
        )
        goals, rows = points_m.reshape(-1, 3)[first], np.tile(joints, (len(first), 1)).astype(float)
        lower, upper = self._robot.lower, self._robot.upper
        free = np.ones(rows.shape, bool)
        for _ in range(_STEPS):
            tool = tool_path(self._chains[arm], rows)
            distances = np.linalg.norm(errors := goals - tool.positions, axis=1)
            if distances.max() < _CELL_M / 10:
                break
            errors *= _MAX_STEP_M / np.maximum(distances, _MAX_STEP_M)[:, None]
            linear = tool.jacobians[:, :3] * free[:, None]
            across = linear.transpose(0, 2, 1)
            rows += (across @ np.linalg.solve(linear @ across + _DAMPING, errors[..., None]))[
                ..., 0
            ]
            free = (rows >= lower) & (rows <= upper)
            rows = np.clip(rows, lower, upper)
        return distances[cell_of].reshape(points_m.shape[:-1])
