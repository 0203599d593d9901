"""Mistakes that can be found before any node starts, so that each is reported once, and at once."""

from pathlib import Path

from ragu_core.control.workspace import Workspace
from ragu_core.demos.named_pools import Pools
from ragu_core.errors import InputError, unknown
from ragu_core.files import shipped, weights_path
from ragu_core.perception.rig import load_rig
from ragu_core.perception.scene import arms_for
from ragu_core.robot.description import load_robot
from ragu_core.robot.wiring import load_wiring
from ragu_core.settings import Settings
from ragu_core.tasks.reading import read_task
from ragu_core.tasks.skills import skill_named
from ragu_nodes.graph import is_simulated


def check(settings: Settings) -> None:
    robot = load_robot(settings.robot)
    Workspace(robot, settings.control)
    settings.policy.camera_map()
    rig = load_rig(settings.rig, robot, settings.driver.file)
    calibrated = [name for name, (_, mount) in rig.items() if mount]
    if settings.sim.episodes and not is_simulated(settings):
        raise InputError("only the simulator counts episodes; use `ragu call start` and `done`")
    if settings.hardware:
        refuse_simulated_parts(settings)
        settings.policy.require_actions()
        load_wiring(settings.driver.file, robot)
    elif is_simulated(settings):
        calibrated += _simulated_cameras(settings, list(rig))
    else:
        calibrated += settings.perception.camera_names()  # the bag may hold frames of ours
    if not (settings.policy.checkpoint or settings.policy.server):
        raise InputError("set policy.checkpoint, or policy.server")
    if settings.record:
        check_bag_folder(settings.record)
    if not settings.guidance.enabled:
        return
    if settings.perception.uses_cameras:
        _check_cameras(settings, calibrated)
    pools = Pools(settings.retrieval)
    named = pools.skills
    steps = read_task(settings.task) if settings.task or is_simulated(settings) else ()
    for step in steps:
        arms_for(step, robot)
    needed = [step.skill for step in steps if skill_named(step.skill).demos]
    if named and needed and not {*named} & {*needed}:
        raise InputError(f"the task is {needed[0]}, but retrieval.pool is {', '.join(named)}")
    for skill in needed:
        pools.of(skill)


def _check_cameras(settings: Settings, calibrated: list[str]) -> None:
    if not calibrated:
        source = "the rig" if settings.hardware else settings.sim.scene
        raise InputError(f"{source} has no depth camera, which guidance needs")
    for camera in settings.perception.camera_names():
        if camera not in calibrated:
            raise unknown("calibrated camera", camera, calibrated)


def refuse_simulated_parts(settings: Settings) -> None:
    bundled = shipped("config", "weights").resolve()
    for section in ("policy", "feedback"):
        name = getattr(settings, section).checkpoint
        if name and weights_path(name).resolve().is_relative_to(bundled):
            raise InputError(
                f"{section}.checkpoint is {name}, which has only ever seen the simulator and must "
                "not drive a real arm"
            )
    if settings.guidance.enabled and settings.perception.detector == "simulated":
        raise InputError("a real arm needs a real perception.detector")


def check_bag_folder(setting: str) -> Path:
    folder = Path(setting).expanduser()
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists already; record to a new folder")
    return folder


def _simulated_cameras(settings: Settings, rig: list[str]) -> tuple[str, ...]:
    from ragu_sim.tasks.catalogue import TASKS  # a real arm's machine need not have MuJoCo

    if not settings.sim.scene:
        raise InputError(f"there is no simulated scene for the robot in {settings.robot}")
    task = TASKS[settings.sim.scene]
    task.check_shift(settings.sim.shift)
    if clash := sorted({*rig} & {*task.cameras, *task.depth_cameras}):
        raise InputError(f"{settings.rig}: the simulator already has a camera named {clash[0]}")
    return task.depth_cameras
