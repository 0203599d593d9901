"""The baselines that take a plain gradient step, and leave the gripper to the policy.

They share ragu's perception, its stages and its count of missed grasps, and nothing else.
"""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.guidance.guidance import PlanFollower
from ragu_core.guidance.steering import Course, Steering
from ragu_core.policies.interface import Observation, Policy
from ragu_core.robot.chain import ToolPath


class RaguPaper(PlanFollower):
    """The paper's formula, v - weight * grad C, with a fresh selection for each chunk."""

    def may_end(self) -> bool:
        """The last step's push goes on until the episode is ended."""
        return not self.tracker.stage.in_contact or self.routes.step + 1 < self.routes.steps

    def steered(
        self,
        policy: Policy,
        seen: Observation,
        rng: np.random.Generator,
        here: ToolPath,
        corrected: bool,
    ) -> Floats:
        settings = self.settings.model_copy(update={"step": "gradient"})
        steering = Steering(self.chain, settings, self.course(here.positions[0]), self.period_s)
        rows = policy.sample(seen, rng, steering)
        self.chosen = steering.chosen
        return rows

    def course(self, tool_m: Floats) -> Course:
        return Course(self.tracker.paths(), tool_m, 0.0, self.tracker.dwell_s)


class Attract(RaguPaper):
    """The same step, straight towards the present waypoint, as in OmniGuide. It uses no demo."""

    def course(self, tool_m: Floats) -> Course:
        return Course(np.tile(self.tracker.goal_m, (1, 2, 1)), tool_m, self.settings.tube_m)
