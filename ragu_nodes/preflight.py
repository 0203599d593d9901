"""Mistakes that can be found before any node starts, so that each is reported once, and at once."""

from pathlib import Path

from ragu_core.demos.pool import Pool
from ragu_core.errors import InputError, unknown
from ragu_core.files import weights_path
from ragu_core.perception.instruction import parse_task
from ragu_core.robot.description import load_robot
from ragu_core.settings import Settings
from ragu_sim.pools import METAWORLD
from ragu_sim.tasks.catalogue import TASKS


def check(settings: Settings) -> None:
    load_robot(settings.robot)
    task = TASKS[settings.sim.scene]
    task.check_shift(settings.sim.shift)
    for name in filter(None, (settings.policy.checkpoint, settings.feedback.checkpoint)):
        if not weights_path(name).exists():
            raise InputError(f"no weights at {name}")
    if settings.guidance.enabled:
        if not task.depth_cameras:
            raise InputError(f"{settings.sim.scene} has no depth camera, which guidance needs")
        if settings.perception.camera not in task.depth_cameras:
            raise unknown("depth camera", settings.perception.camera, task.depth_cameras)
        parse_task(settings.task)
        if not settings.retrieval.pool.startswith(METAWORLD):
            Pool.load(Path(settings.retrieval.pool).expanduser())
