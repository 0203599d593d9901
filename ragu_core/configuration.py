"""Putting a run's settings together. Each layer overrides the one before:
the defaults, the scene's file, the method's file, the user's file, single settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ragu_core.errors import InputError, unknown
from ragu_core.files import shipped
from ragu_core.schema import read_yaml
from ragu_core.settings import Settings

_USUAL_SCENES = {"franka": "franka/banana-in-bowl", "aloha": "aloha/transfer-cube"}


def configure(
    changes: Mapping[str, Any], *, method: str | None = None, file: Path | None = None
) -> Settings:
    """`changes` holds single settings by dotted name."""
    layers = [(changes, "")]
    if file:
        layers.insert(0, (read_yaml(file), str(file)))
    if method:
        layers.insert(0, (read_yaml(_shipped_file("method", method)), method))

    def stacked(settings: Settings) -> Settings:
        for layer, origin in layers:
            settings = settings.updated(layer, origin)
        return settings

    asked = stacked(Settings(robot=""))
    scene = asked.sim.scene or _usual_scene(asked.robot or Settings().robot)
    if not scene:
        return asked
    scene_file = read_yaml(_shipped_file("scene", scene))
    robot = scene.partition("/")[0]
    if asked.robot in _USUAL_SCENES and asked.robot != robot:
        raise InputError(f"the scene {scene} is for the robot {robot}, not {asked.robot}")
    settings = stacked(Settings(robot=robot).updated(scene_file, scene))
    return settings.updated({"sim.scene": scene})


def shipped_names(kind: str) -> list[str]:
    """Every `scene` or every `method`."""
    folder = shipped("config", f"{kind}s")
    return sorted(str(file.relative_to(folder).with_suffix("")) for file in folder.rglob("*.yaml"))


def _shipped_file(kind: str, name: str) -> Path:
    if name not in shipped_names(kind):
        raise unknown(kind, name, shipped_names(kind))
    return shipped("config", f"{kind}s", f"{name}.yaml")


def _usual_scene(robot: str) -> str:
    if robot.lower().endswith((".yaml", ".yml")):
        # A user's own arm may have no scene, and can still be served.
        return _USUAL_SCENES.get(str(read_yaml(Path(robot).expanduser()).get("name")), "")
    if robot not in _USUAL_SCENES:
        raise unknown("robot", robot, _USUAL_SCENES)
    return _USUAL_SCENES[robot]
