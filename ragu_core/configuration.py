"""Putting a run's settings together. Each layer overrides the one before:
the defaults, the scene's file, the method's file, the user's file, single settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ragu_core.errors import InputError, unknown
from ragu_core.files import shipped
from ragu_core.schema import read_yaml
from ragu_core.settings import Settings

Layer = tuple[Mapping[str, Any], str]
"""Settings, nested or dotted, and where they were written."""

# These shifts hide an arm offset of up to 6 cm, so nothing is quite where the joints put it.
_MISCALIBRATED = {"control.table_margin_m": 0.065, "control.arm_distance_m": -0.08}


def configure(
    changes: Mapping[str, Any],
    *,
    method: str | None = None,
    file: Path | None = None,
    between: Sequence[Layer] = (),
    over: Settings | None = None,
) -> Settings:
    """`changes` holds single settings by dotted name. `between` go after the file.
    `over` takes the place of the defaults and the scene."""
    layers = [*between, (changes, "")]
    if file:
        layers.insert(0, (read_yaml(file), str(file)))
    if method:
        layers.insert(0, (read_yaml(shipped_file("method", method)), method))

    def stacked(settings: Settings) -> Settings:
        for layer, origin in layers:
            settings = settings.updated(layer, origin)
        return settings

    if over:
        return stacked(over)
    asked = stacked(Settings(robot=""))
    if asked.hardware:
        # A scene's weights, detector and limits suit the simulator alone.
        if asked.sim.scene or asked.use_sim_time:
            raise InputError("hardware goes with neither a simulated scene nor use_sim_time")
        return stacked(Settings())
    scene = asked.sim.scene or _usual_scene(asked.robot or Settings().robot)
    if not scene:
        return asked
    scene_file = read_yaml(shipped_file("scene", scene))
    scene_file.pop("usual", None)
    robot = scene.partition("/")[0]
    if asked.robot in shipped_names("robot") and asked.robot != robot:
        raise InputError(f"the scene {scene} is for the robot {robot}, not {asked.robot}")
    settings = Settings(robot=robot).updated(scene_file, scene)
    if asked.sim.shift.startswith("offset"):
        settings = settings.updated(_MISCALIBRATED)
    settings = stacked(settings)
    return settings.updated({"sim.scene": scene})


def shipped_names(kind: str) -> list[str]:
    """Every `robot`, `scene`, `method` or `suite`."""
    folder = shipped("config", f"{kind}s")
    return sorted(str(file.relative_to(folder).with_suffix("")) for file in folder.rglob("*.yaml"))


def shipped_file(kind: str, name: str) -> Path:
    if name not in shipped_names(kind):
        raise unknown(kind, name, shipped_names(kind))
    return shipped("config", f"{kind}s", f"{name}.yaml")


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
