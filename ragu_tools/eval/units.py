"""The units, able to run an experiment too: a baseline, or added error."""

from ragu_core.planner import sampler_for
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_runtime.graph import build_units
from ragu_runtime.units.unit import Unit
from ragu_tools.eval.baselines import BASELINES


def experiment_units(robot: Robot, settings: Settings) -> dict[str, Unit]:
    """As `build_units`."""
    sampler, perception = sampler_for(robot, settings, BASELINES), None
    if settings.guidance.enabled:
        from ragu_tools.eval.added_error import PerceptionWithError  # slow to import

        perception = PerceptionWithError(robot, settings)
    return build_units(robot, settings, sampler, perception=perception)
