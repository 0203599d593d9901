"""What can be checked with nothing running: packages, settings and the checkpoint."""

from collections.abc import Iterator
from importlib.util import find_spec

from ragu_core.errors import RaguError, not_installed
from ragu_core.perception.rig import load_rig
from ragu_core.robot.description import Robot
from ragu_core.robot.wiring import InterbotixWiring, load_wiring
from ragu_core.settings import Settings
from ragu_nodes import preflight
from ragu_nodes.graph import is_simulated
from ragu_tools.doctor import Finding


def check_install(settings: Settings, robot: Robot) -> Iterator[Finding]:
    needed = ["rclpy", "ragu", *(["mujoco"] if is_simulated(settings) else [])]
    if settings.hardware:
        wiring = load_wiring(settings.driver.file, robot)
        if isinstance(wiring, InterbotixWiring):
            needed += ["interbotix_xs_modules", "interbotix_xs_msgs"]
        else:
            needed += ["franka_msgs" if wiring.gripper.kind == "franka-hand" else "control_msgs"]
            needed += ["franka_msgs", "controller_manager_msgs"] if wiring.franka else []
    missing = [name for name in dict.fromkeys(needed) if not find_spec(name)]
    detail = f"cannot import {', '.join(missing)}" if missing else ", ".join(dict.fromkeys(needed))
    yield Finding("packages", not missing, detail)
    for subject, check in (("settings", _check_settings), ("checkpoint", _check_checkpoint)):
        try:
            yield Finding(subject, True, check(settings, robot))
        except RaguError as error:
            yield Finding(subject, False, str(error))
        except ModuleNotFoundError as error:
            yield Finding(subject, False, str(not_installed(error)))


def _check_settings(settings: Settings, robot: Robot) -> str:
    preflight.check(settings)
    return f"{robot.name}, {'hardware' if settings.hardware else 'no hardware'}"


def _check_checkpoint(settings: Settings, robot: Robot) -> str:
    from orpa_core.loading import load_corrector
    from ragu_core.planner import Planner

    if not (source := settings.policy.server or settings.policy.checkpoint):
        raise RaguError("none is set")
    cameras = {*Planner(robot, settings).sampler.cameras}
    cameras |= {*load_corrector(settings.feedback, robot).cameras}
    if settings.hardware and (missing := cameras - {*load_rig(settings.rig, robot)}):
        raise RaguError(f"it needs the camera {', '.join(sorted(missing))}, which the rig lacks")
    return f"{source} loads; cameras: {', '.join(sorted(cameras)) or 'none'}"
