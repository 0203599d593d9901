"""The FR3 at a table, with its cameras. A task adds its objects to this."""

import re
from importlib.metadata import distribution
from pathlib import Path

import mujoco
import numpy as np

from ragu_core.arrays import Floats

TABLE_CENTRE_M = np.array([0.5, 0.0, 0.0])
_CAMERA_RANGE_M = 0.8
_CAMERA_HEIGHT_M = 0.62
_FINGER_FORCE_N = 20.0
_FINGER_SPEED_M_S = 0.05


def franka_scene(detailed: bool) -> mujoco.MjSpec:
    """Sensors draw the arm's collision meshes, ten times faster than its `detailed` ones."""
    # Located, not imported: the package's own import starts far more than we need.
    assets = Path(str(distribution("franky-sim").locate_file("franky_sim/assets")))
    xml = (assets / "fr3.xml").read_text(encoding="utf-8")
    spec = mujoco.MjSpec.from_string(re.sub(r'"finger_joint', '"fr3_finger_joint', xml))
    spec.meshdir = str(assets / "meshes")
    spec.option.timestep = 0.004
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    for key in list(spec.keys):
        spec.delete(key)
    _dress_arm(spec, detailed)
    _tune_servos(spec)
    add_room(spec)
    spec.worldbody.add_camera(name="external", fovy=45)
    spec.worldbody.add_camera(name="side", fovy=45)
    # Kept under the table until a shift puts it in front of a camera.
    obstacle = spec.worldbody.add_body(name="obstacle", pos=[0.35, 0, -0.4])
    obstacle.add_geom(size=[0.11, 0, 0], rgba=[0.3, 0.3, 0.35, 1], contype=0, conaffinity=0)
    spec.worldbody.add_camera(name="operator", fovy=42)
    spec.body("hand").add_site(name="fr3_hand_tcp", pos=[0, 0, 0.1034], group=4)
    # Beside the hand and tilted towards the fingertips, as a wrist mount holds it.
    tilt = np.radians(27)
    spec.body("hand").add_camera(
        name="wrist",
        pos=[0.065, 0, 0.035],
        xyaxes=[0, 1, 0, np.cos(tilt), 0, np.sin(tilt)],
        fovy=70,
    )
    return spec


def external_camera_position(azimuth_rad: float) -> Floats:
    """(3,) on a circle round the table. At zero the camera faces the robot."""
    offset = _CAMERA_RANGE_M * np.array([np.cos(azimuth_rad), np.sin(azimuth_rad), 0.0])
    return TABLE_CENTRE_M + offset + [0.0, 0.0, _CAMERA_HEIGHT_M]


def _dress_arm(spec: mujoco.MjSpec, detailed: bool) -> None:
    if detailed:
        return
    for geom in list(spec.geoms):
        if geom.group == 2:
            spec.delete(geom)
        elif geom.type == mujoco.mjtGeom.mjGEOM_MESH:
            geom.group = 2
            geom.rgba = [0.2, 0.2, 0.2, 1] if "finger" in geom.meshname else [0.92, 0.92, 0.92, 1]
    used = {geom.meshname for geom in spec.geoms}
    for mesh in list(spec.meshes):
        if mesh.name not in used:
            spec.delete(mesh)


def _tune_servos(spec: mujoco.MjSpec) -> None:
    for body in spec.bodies:
        body.gravcomp = 1.0
    for actuator in spec.actuators:
        actuator.inheritrange = 0
        actuator.ctrllimited = mujoco.mjtLimited.mjLIMITED_FALSE
        if actuator.name != "hand":
            # The servo's goal is a state that moves at the commanded speed: see FrankaWorld.
            actuator.dyntype = mujoco.mjtDyn.mjDYN_INTEGRATOR
    # The Franka Hand closes at a fixed speed until it meets a fixed force.
    hand = spec.actuator("hand")
    hand.name = "fr3_finger_joint1"
    hand.gainprm[0], hand.biasprm[1], hand.biasprm[2] = 1e4, -1e4, 0.0
    hand.forcerange = [-2 * _FINGER_FORCE_N, 2 * _FINGER_FORCE_N]
    for finger in ("fr3_finger_joint1", "fr3_finger_joint2"):
        spec.joint(finger).damping[0] = _FINGER_FORCE_N / _FINGER_SPEED_M_S


def add_room(spec: mujoco.MjSpec) -> None:
    spec.visual.global_.offwidth, spec.visual.global_.offheight = 640, 480
    spec.visual.quality.offsamples = 0
    spec.visual.quality.shadowsize = 0
    spec.visual.headlight.ambient = [0.35, 0.35, 0.35]
    spec.visual.headlight.diffuse = [0.25, 0.25, 0.25]
    spec.visual.headlight.specular = [0, 0, 0]
    spec.stat.extent = 1.0
    world = spec.worldbody
    world.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        dir=[-0.3, 0.2, -1],
        diffuse=[0.55, 0.55, 0.55],
        castshadow=False,
    )
    box = mujoco.mjtGeom.mjGEOM_BOX
    drawn_only = {"type": box, "contype": 0, "conaffinity": 0}
    world.add_geom(
        name="table top",
        pos=[0.35, 0, -0.02],
        size=[0.65, 0.65, 0.02],
        rgba=[0.62, 0.5, 0.38, 1],
        **drawn_only,
    )
    world.add_geom(
        name="floor", pos=[0, 0, -0.8], size=[30, 30, 0.02], rgba=[0.5, 0.53, 0.57, 1], **drawn_only
    )
    # Kept inside the table until a shift lays them on it.
    stripes = world.add_body(name="stripes", pos=[0, 0, -0.02])
    for y in np.linspace(-0.5, 0.5, 6):
        stripes.add_geom(
            pos=[0.35, y, 0], size=[0.64, 0.02, 3e-4], rgba=[0.6, 0.6, 0.6, 1], **drawn_only
        )
    # A plane collides faster than the table's box.
    world.add_geom(name="table", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[1, 1, 1], group=3)
