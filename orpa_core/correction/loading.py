"""The corrector that the settings name."""

from orpa_core.correction.corrector import Corrector
from ragu_core.control.workspace import tool_box
from ragu_core.files import weights_path
from ragu_core.robot.description import Robot
from ragu_core.settings import ControlSettings, FeedbackSettings


def load_corrector(
    settings: FeedbackSettings, robot: Robot, control: ControlSettings | None = None
) -> Corrector:
    estimator = None
    if settings.checkpoint:
        from orpa_core.learning.learned import LearnedEstimator  # the rule alone needs no torch

        estimator = LearnedEstimator.load(weights_path(settings.checkpoint), robot)
    return Corrector(robot, settings, estimator, tool_box(robot, control or ControlSettings()))
