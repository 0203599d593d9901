"""What can be checked with nothing running: packages, settings and the robot's shapes."""

from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np
import pinocchio as pin

from ragu_core.errors import RaguError, not_installed
from ragu_core.robot.description import Robot, joints_carrying
from ragu_core.robot.shapes import collision_shapes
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
    # A packaged ROS can put its own Pinocchio, built for NumPy 1, ahead of pip's.
    versions = f"NumPy {np.__version__}; Pinocchio {pin.__version__} from {pin.__file__}"
    yield Finding("libraries", True, versions)
    yield _check_settings(settings, robot)
    yield _check_shapes(robot)


def _check_settings(settings: Settings, robot: Robot) -> Finding:
    try:
        preflight.check(settings)
    except RaguError as error:
        return Finding("settings", False, str(error))
    except ModuleNotFoundError as error:
        return Finding("settings", False, str(not_installed(error)))
    mode = "hardware" if settings.hardware else "no hardware"
    return Finding("settings", True, f"{robot.name}, {mode}")


def _check_shapes(robot: Robot) -> Finding:
    """Control keeps only the links that have such shapes off the table and off another arm."""
    shaped = {shape.parentJoint for shape in collision_shapes(robot)}
    guarded, bare = True, []
    for arm in robot.arms:
        moving = joints_carrying(robot.model, arm.tool_frame)[1:]
        missing = [joint for joint in moving if joint not in shaped]
        # One short link between two others, as in a wrist, lies inside their shapes.
        guarded &= len(missing) <= 1 and moving[-1] not in missing
        bare += [robot.model.names[joint] for joint in missing]
    detail = "every link of the arm has one"
    if bare:
        detail = f"no collision cylinder or sphere on the links after {', '.join(bare)}"
    if not guarded:
        detail += (
            ", so nothing keeps them off the table or another arm; meshes and boxes are not used, "
            f"so add cylinders to {robot.files[1]}"
        )
    return Finding("collision shapes", guarded, detail)
