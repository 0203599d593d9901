"""The corrector that the settings name."""

from orpa_core.corrector import Corrector
from ragu_core.robot.description import Robot
from ragu_core.settings import FeedbackSettings


def load_corrector(settings: FeedbackSettings, robot: Robot) -> Corrector:
    return Corrector(robot, settings)
