"""gym-aloha's scenes, with their physics untouched and wrist cameras of our own."""

from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_core.robot.description import load_robot
from ragu_sim.worlds.meshes import add_light_mesh
from ragu_sim.worlds.world import World

SIDES = ("left", "right")
_FINGERTIPS_M = 0.145


class AlohaWorld(World):
    """The two ALOHA arms in one of gym-aloha's scenes."""

    def __init__(
        self, scene: str, detailed: bool, furnish: Callable[[mujoco.MjSpec], None] | None = None
    ) -> None:
        # Located, not imported: the package's own import starts dm_control and its renderer.
        assets = Path(str(distribution("gym-aloha").locate_file("gym_aloha/assets")))
        spec = mujoco.MjSpec.from_file(str(assets / f"bimanual_viperx_{scene}.xml"))
        spec.visual.quality.offsamples = spec.visual.quality.shadowsize = 0
        spec.visual.map.znear = 0.01
        spec.camera("angle").name = "operator"
        for side in SIDES:
            _equip_wrist(spec, side)
        for site in spec.sites:
            site.group = 4
        if not detailed:
            _lighten(spec, assets)
        if furnish:
            furnish(spec)
        super().__init__(load_robot("aloha"), spec)

    def command(self, joints: Floats) -> None:
        left, right = np.split(self.robot.to_positions(joints), 2)
        self.data.ctrl = [*left, -left[-1], *right, -right[-1]]

    def hide_offset(self, arm: int, offset_m: Floats) -> None:
        """The arm's base is not where the calibration has it."""
        self.model.body(f"vx300s_{SIDES[arm]}").pos += offset_m

    def _settle(self, joints: Floats) -> None:
        self.command(joints)
        self.data.qpos[: self.model.nu] = self.data.ctrl


def _equip_wrist(spec: mujoco.MjSpec, side: str) -> None:
    """The scene's own wrist cameras see 20 degrees: too little to show a miss of 6 cm."""
    gripper, tilt = spec.body(f"vx300s_{side}/gripper_link"), np.radians(8)
    spec.delete(spec.camera(f"{side}_wrist"))
    gripper.add_camera(
        name=f"{side}_wrist",
        pos=[0.05, 0, 0.07],
        xyaxes=[0, -1, 0, np.sin(tilt), 0, np.cos(tilt)],
        fovy=85,
    )
    gripper.add_site(name=f"vx300s_{side}/fingertips", pos=[_FINGERTIPS_M, 0, 0])


def _lighten(spec: mujoco.MjSpec, assets: Path) -> None:
    """Draw coarse copies of the arms' meshes. The originals still do the colliding."""
    import trimesh  # half a second, which merely listing the tasks need not pay

    made = set()
    for geom in list(spec.geoms):
        if geom.type != mujoco.mjtGeom.mjGEOM_MESH or geom.name == "table":
            continue
        geom.group, name = 3, f"{geom.meshname}_light"
        if name not in made:
            made.add(name)
            original = spec.mesh(geom.meshname)
            mesh = trimesh.load_mesh(assets / original.file)
            add_light_mesh(spec, name, mesh.vertices * original.scale, mesh.faces, triangles=200)
        copy = geom.parent.add_geom(type=geom.type, meshname=name, contype=0, conaffinity=0)
        copy.pos, copy.quat = geom.pos, geom.quat
        copy.alt.type, copy.alt.euler = geom.alt.type, geom.alt.euler
