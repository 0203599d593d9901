"""Mistakes that can be found before any node starts, so that each is reported once, and at once."""

from pathlib import Path

from ragu_core.demos.pool import Pool
from ragu_core.errors import InputError, unknown
from ragu_core.perception.instruction import parse_guidable_task
from ragu_core.perception.rig import load_rig
from ragu_core.robot.description import load_robot
from ragu_core.settings import Settings
from ragu_sim.pools import METAWORLD
from ragu_sim.tasks.catalogue import TASKS


def check(settings: Settings) -> None:
    if not settings.sim.scene:
        raise InputError(f"there is no simulated scene for the robot in {settings.robot}")
    robot, task = load_robot(settings.robot), TASKS[settings.sim.scene]
    task.check_shift(settings.sim.shift)
    settings.policy.camera_map()
    rig = load_rig(settings.rig, robot)
    if clash := sorted({*rig} & {*task.cameras, *task.depth_cameras}):
        raise InputError(f"{settings.rig}: the simulator already has a camera named {clash[0]}")
    if not settings.guidance.enabled:
        return
    calibrated = [*task.depth_cameras, *(name for name, (_, mount) in rig.items() if mount)]
    if not calibrated:
        raise InputError(f"{settings.sim.scene} has no depth camera, which guidance needs")
    for camera in settings.perception.camera_names():
        if camera not in calibrated:
            raise unknown("calibrated camera", camera, calibrated)
    parse_guidable_task(settings.task)
    if not settings.retrieval.pool.startswith(METAWORLD):
        Pool.load(Path(settings.retrieval.pool).expanduser())
