"""The locator that the settings ask for."""

from ragu_core.errors import InputError
from ragu_core.perception.camera_locator import CameraLocator, Finder
from ragu_core.perception.detector import Detector
from ragu_core.perception.locator import Locator
from ragu_core.perception.tabletop import TabletopFinder
from ragu_core.robot.description import Robot
from ragu_core.settings import PerceptionSettings


def camera_locator(
    settings: PerceptionSettings,
    robot: Robot | None,
    table_height_m: float | None = None,
) -> Locator:
    """Loads its networks, once in each process. With no robot, none is masked out of the frames.
    The table's height is the robot's own unless it is given, and zero with neither."""
    if table_height_m is None:
        table_height_m = robot.table_height_m if robot else 0.0
    finder = _finder(settings, Detector(settings), table_height_m)
    return CameraLocator(finder, settings, robot, table_height_m)


def _finder(settings: PerceptionSettings, detector: Detector, table_height_m: float) -> Finder:
    if settings.locator == "masks" and detector.is_simulated:
        raise InputError("perception.locator masks needs a real perception.detector")
    if settings.locator == "masks" or (settings.locator == "auto" and detector.takes_any_words):
        from ragu_core.perception.masks import MaskFinder  # late: it imports torch

        return MaskFinder(detector, settings, table_height_m)
    return TabletopFinder(detector, settings.min_score, table_height_m)
