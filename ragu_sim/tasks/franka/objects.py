"""Objects made of plain shapes, which the Franka's tasks share. Box sizes are halves."""

from itertools import pairwise

import mujoco
import numpy as np

from ragu_sim.tasks.franka.parts import DRAWN_ONLY, appliance, box, disc, loose, sliding

BLOCK_M = (0.035, 0.016, 0.02)
PLATE_RADIUS_M, PLATE_HEIGHT_M = 0.075, 0.018
CEREAL_BOWL_RADIUS_M, CEREAL_BOWL_HEIGHT_M = 0.058, 0.052
DRAWER_M = (0.088, 0.1, 0.033)

# The radius and height of each ring of the cereal bowl's wall, from its foot to its rim.
_BOWL_RINGS_M = ((0.034, 0.003), (0.052, 0.022), (CEREAL_BOWL_RADIUS_M, CEREAL_BOWL_HEIGHT_M))
_BOWL_SIDES = 16
_MICROWAVE_M, _DOOR_M = (0.09, 0.11, 0.08), (0.008, 0.11, 0.076)
_CABINET_M = (0.09, 0.11, 0.047)
_PANEL_M = 0.003


def add_block(spec: mujoco.MjSpec) -> None:
    box(loose(spec, "block"), "block", BLOCK_M, (0.15, 0.35, 0.85), mass=0.05)


def add_plate(spec: mujoco.MjSpec) -> None:
    """It is fixed to the table."""
    plate, half_m = spec.worldbody.add_body(name="plate"), PLATE_HEIGHT_M / 2
    white, raised = (0.95, 0.95, 0.97), [0, 0, half_m]
    disc(plate, "plate", (PLATE_RADIUS_M, half_m), white, pos=raised, **DRAWN_ONLY)
    # Boxes rest on a box more steadily than on a cylinder.
    box(plate, "plate's top", (0.065, 0.065, half_m), white, pos=raised, group=3)


def add_cereal_bowl(spec: mujoco.MjSpec) -> None:
    """A bowl of 160 g, 12 cm across. The hand opens to 8 cm."""
    bowl, slate, up = loose(spec, "bowl"), (0.2, 0.24, 0.3), np.array([0.0, 0.0, 1.0])
    foot_m, raised = _BOWL_RINGS_M[0][0], [0, 0, _PANEL_M]
    disc(bowl, "bowl's floor", (foot_m + 0.002, _PANEL_M), slate, pos=raised, **DRAWN_ONLY)
    foot = (0.75 * foot_m, 0.75 * foot_m, _PANEL_M)
    box(bowl, "bowl's foot", foot, slate, pos=raised, mass=0.032, group=3)
    for angle in np.linspace(0, 2 * np.pi, _BOWL_SIDES, endpoint=False):
        outward = np.array([np.cos(angle), np.sin(angle), 0.0])
        for (low_radius_m, low_m), (high_radius_m, high_m) in pairwise(_BOWL_RINGS_M):
            low, high = low_radius_m * outward + low_m * up, high_radius_m * outward + high_m * up
            length_m = float(np.linalg.norm(high - low))
            size_m = (high_radius_m * np.tan(np.pi / _BOWL_SIDES), length_m / 2, 0.002)
            axes = [*np.cross(up, outward), *(high - low)]
            box(bowl, "", size_m, slate, pos=(low + high) / 2, xyaxes=axes, mass=0.004)


def add_microwave(spec: mujoco.MjSpec) -> mujoco.MjsBody:
    """Returns the door, whose origin is at its hinge and whose y axis runs along it."""
    body = appliance(spec, "microwave", _MICROWAVE_M, (0.85, 0.86, 0.88))
    door = body.add_body(name="door", pos=[_MICROWAVE_M[0] + _DOOR_M[0], -_MICROWAVE_M[1], 0])
    swing = {"axis": [0, 0, -1], "range": [0, 2.2], "limited": True}
    door.add_joint(name="door", frictionloss=0.1, damping=0.1, **swing)
    box(door, "door", _DOOR_M, (0.15, 0.17, 0.2), pos=[0, _DOOR_M[1], 0.085], mass=0.4)
    return door


def add_hollow_drawer(spec: mujoco.MjSpec) -> None:
    """A cabinet with one drawer, which slides 16 cm along its x axis and can hold things."""
    cabinet = sliding(spec, "cabinet")
    shell = cabinet.add_frame(pos=[0, 0, _CABINET_M[2] + 0.001])
    for panel in _panels(cabinet, _CABINET_M, (0.3, 0.42, 0.5), open_axis=0, mass=4):
        panel.set_frame(shell)
    drawer = cabinet.add_body(name="drawer", pos=[0.006, 0, _CABINET_M[2]])
    slide = {"type": mujoco.mjtJoint.mjJNT_SLIDE, "axis": [1, 0, 0], "range": [0, 0.16]}
    drawer.add_joint(name="drawer", limited=True, frictionloss=2, damping=5, **slide)
    _panels(drawer, DRAWER_M, (0.85, 0.85, 0.8), open_axis=2, mass=0.4)
    handle_m = (0.035, 0.012, 0.012)
    handle = drawer.add_body(name="handle", pos=[DRAWER_M[0] + handle_m[0], 0, 0.021])
    box(handle, "handle", handle_m, (0.85, 0.3, 0.1))


def _panels(
    body: mujoco.MjsBody,
    size_m: tuple[float, float, float],
    rgb: tuple[float, float, float],
    open_axis: int,
    mass: float,
) -> list[mujoco.MjsGeom]:
    """Five faces of a box round the body's origin. The positive side of one axis is left open."""
    for axis in range(3):
        for side in (-1,) if axis == open_axis else (-1, 1):
            panel_m, place_m = list(size_m), [0.0, 0.0, 0.0]
            panel_m[axis], place_m[axis] = _PANEL_M, side * (size_m[axis] - _PANEL_M)
            box(body, "", panel_m, rgb, pos=place_m, mass=mass / 5)
    return list(body.geoms)
