"""A step that the policy does alone, such as turning a knob."""

import numpy as np

from ragu_core.perception.references import Reference
from ragu_core.retrieval.routes import Routes
from ragu_core.tasks.plan import Gripper, Stage, Until
from ragu_core.tasks.skill import Layout, Skill
from ragu_core.tasks.step import POLICY, Step
from ragu_core.tasks.waypoints import Waypoints


class PolicyAlone(Skill):
    """Nothing is located and nothing is steered. The policy is only given the step's words."""

    name = POLICY

    def references(self, step: Step) -> tuple[Reference, ...]:
        return ()

    def waypoints(self, step: Step, layout: Layout) -> Waypoints:
        """Both are where the hand is."""
        here = next((position for position, _ in layout.hands.values()), np.zeros(3))
        return Waypoints(np.array([here, here]))

    def stages(self, routes: Routes) -> tuple[Stage, ...]:
        return (Stage("policy", routes.arm, None, Gripper.POLICY, Until.AT_REST),)


SKILL = PolicyAlone()
