"""A plate and a bowl of plain shapes, which are cheap to draw and to collide."""

import mujoco
import numpy as np

# The radius and the height of each.
PLATE_M = 0.085, 0.018
BOWL_M = 0.085, 0.06
_WALLS = 10


def free_body(spec: mujoco.MjSpec, name: str) -> mujoco.MjsBody:
    body = spec.worldbody.add_body(name=name)
    body.add_freejoint(name=name)
    return body


def add_plate(spec: mujoco.MjSpec) -> None:
    _add_disc(free_body(spec, "plate"), *PLATE_M, [0.95, 0.95, 0.9, 1])


def add_bowl(spec: mujoco.MjSpec) -> None:
    body, blue, (rim_m, height_m) = free_body(spec, "bowl"), [0.15, 0.35, 0.8, 1], BOWL_M
    floor_m, up = 0.65 * rim_m, np.array([0.0, 0.0, 1.0])
    _add_disc(body, floor_m, 0.008, blue)
    for angle in np.linspace(0, 2 * np.pi, _WALLS, endpoint=False):
        outward = np.array([np.cos(angle), np.sin(angle), 0.0])
        foot, lip = floor_m * outward + 0.004 * up, rim_m * outward + height_m * up
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX,
            pos=(foot + lip) / 2,
            xyaxes=[*np.cross(up, outward), *(lip - foot)],
            size=[rim_m * np.tan(np.pi / _WALLS), np.linalg.norm(lip - foot) / 2, 0.002],
            rgba=blue,
            mass=0.01,
        )


def _add_disc(body: mujoco.MjsBody, radius_m: float, height_m: float, rgba: list[float]) -> None:
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_CYLINDER,
        pos=[0, 0, height_m / 2],
        size=[radius_m, height_m / 2, 0],
        rgba=rgba,
        mass=0.3,
    )
