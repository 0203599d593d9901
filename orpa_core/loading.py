"""The corrector that the settings name."""

from orpa_core.corrector import Corrector
from ragu_core.files import weights_path
from ragu_core.robot.description import Robot
from ragu_core.settings import FeedbackSettings


def load_corrector(settings: FeedbackSettings, robot: Robot) -> Corrector:
    if not settings.checkpoint:
        return Corrector(robot, settings)
    from orpa_core.learned import LearnedEstimator  # the rule alone needs no torch

    return Corrector(
        robot, settings, LearnedEstimator.load(weights_path(settings.checkpoint), robot)
    )
