"""Making perception worse on purpose, to measure what a method does with wrong waypoints."""

from dataclasses import replace

import numpy as np

from ragu_core.perception.scene import Scene
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_core.tasks.skills import skill_named
from ragu_runtime.events import Call, Located
from ragu_runtime.units.perception import PerceptionUnit


class PerceptionWithError(PerceptionUnit):
    """Adds `sim.added_error_m` to each end of a step. The episode's seed draws it, so that every
    method meets the same."""

    def __init__(self, robot: Robot, settings: Settings) -> None:
        super().__init__(robot, settings)
        self._deviation_m = settings.sim.added_error_m

    def located(self, scene: Scene, call: Call) -> Located:
        located, demos = super().located(scene, call), skill_named(scene.step.skill).demos
        if not (self._deviation_m and demos):
            return located
        waypoints = located.waypoints
        rng = np.random.default_rng([call.seed, 3 + 100 * waypoints.step])
        start_m, end_m = rng.normal(0, self._deviation_m, (2, 3))
        if not demos.lifts:
            end_m[2] = start_m[2]
        if all(reference.form == "furniture" for reference in scene.objects):
            end_m = start_m
        points_m = waypoints.points_m + np.linspace(start_m, end_m, len(waypoints.points_m))
        return replace(located, waypoints=replace(waypoints, points_m=points_m))
