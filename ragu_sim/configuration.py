"""The settings of a run that may be simulated: the scene's file goes under the user's choices.

Importing this starts no simulator. For an arm or an environment of your own, call
`ragu_core.configuration.configure`, which adds no scene.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ragu_core import configuration
from ragu_core.configuration import Layer, shipped_file, shipped_names
from ragu_core.errors import InputError, unknown
from ragu_core.schema import read_yaml
from ragu_core.settings import Settings
from ragu_sim.tasks.failures import FAILURE_SHIFTS

# The failure shifts hide an arm offset of up to 6 cm, so nothing is quite where the joints put it.
_MISCALIBRATED = {"control.table_margin_m": 0.065, "control.arm_distance_m": -0.08}


def configure(
    changes: Mapping[str, Any],
    *,
    method: str | None = None,
    file: Path | None = None,
    between: Sequence[Layer] = (),
) -> Settings:
    """Takes the core's arguments. The scene is `sim.scene`, or else the robot's usual one.
    A run on hardware gets none, since a scene's weights and limits suit the simulator alone."""
    chosen = partial(configuration.configure, changes, method=method, file=file, between=between)
    asked = chosen(over=Settings(robot=""))
    if asked.hardware:
        if asked.sim.scene or asked.use_sim_time:
            raise InputError("hardware goes with neither a simulated scene nor use_sim_time")
        return chosen()
    scene = asked.sim.scene or _usual_scene(asked.robot or Settings().robot)
    if not scene:
        return asked
    scene_file = read_yaml(shipped_file("scene", scene))
    scene_file.pop("usual", None)
    robot = scene.partition("/")[0]
    if asked.robot in shipped_names("robot") and asked.robot != robot:
        raise InputError(f"the scene {scene} is for the robot {robot}, not {asked.robot}")
    defaults = Settings(robot=robot).updated(scene_file, scene)
    if asked.sim.shift in FAILURE_SHIFTS:
        defaults = defaults.updated(_MISCALIBRATED)
    return chosen(over=defaults).updated({"sim.scene": scene})


def _usual_scene(robot: str) -> str:
    """The one of the robot's scenes whose file says `usual: true`, or else its first."""
    if robot.lower().endswith((".yaml", ".yml")):
        # A user's own arm may have no scene, and can still be served.
        robot = str(read_yaml(Path(robot).expanduser()).get("name"))
    elif robot not in shipped_names("robot"):
        raise unknown("robot", robot, shipped_names("robot"))
    scenes = [scene for scene in shipped_names("scene") if scene.partition("/")[0] == robot]
    marked = (scene for scene in scenes if read_yaml(shipped_file("scene", scene)).get("usual"))
    return next(marked, scenes[0] if scenes else "")
