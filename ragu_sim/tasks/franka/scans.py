"""The YCB banana and bowl: drawn from their scans, and colliding as simple shapes."""

from itertools import pairwise

import mujoco
import numpy as np

from ragu_sim.tasks.franka.parts import loose
from ragu_sim.worlds.meshes import add_ycb_mesh

# The scanned banana is longer than the scanned bowl is wide, so both are resized.
_BANANA_SCALE, _BOWL_SCALE = 0.8, 1.25
BOWL_RADIUS_M, BOWL_HEIGHT_M = 0.075 * _BOWL_SCALE, 0.054 * _BOWL_SCALE
# In the scan's frame: the middle of the banana, where it is grasped, and its centre line.
_BANANA_MIDDLE_M = np.array([-0.017, 0.003, 0.018])
_BANANA_SPINE_M = np.array([[-0.021, -0.078], [-0.023, -0.025], [-0.011, 0.031], [0.024, 0.064]])
BANANA_RADIUS_M = 0.018 * _BANANA_SCALE


def banana_yaw(data: mujoco.MjData) -> float:
    """The direction of the banana's length at its middle."""
    length = np.append(_BANANA_SPINE_M[2] - _BANANA_SPINE_M[1], 0.0)
    x, y, _ = data.body("banana").xmat.reshape(3, 3) @ length
    return float(np.arctan2(y, x))


def add_banana(spec: mujoco.MjSpec) -> None:
    body = loose(spec, "banana")
    add_ycb_mesh(
        body,
        spec,
        "011_banana",
        origin_m=_BANANA_MIDDLE_M,
        scale=_BANANA_SCALE,
        triangles=400,
        rgba=[0.95, 0.82, 0.15, 1],
    )
    for start, end in pairwise((_BANANA_SPINE_M - _BANANA_MIDDLE_M[:2]) * _BANANA_SCALE):
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_CAPSULE,
            fromto=[*start, 0, *end, 0],
            size=[BANANA_RADIUS_M, 0, 0],
            mass=0.025,
            condim=4,
            group=3,
        )


def add_bowl(spec: mujoco.MjSpec) -> None:
    body = loose(spec, "bowl")
    add_ycb_mesh(
        body,
        spec,
        "024_bowl",
        origin_m=np.array([-0.0148, -0.0437, 0.0]),
        scale=_BOWL_SCALE,
        triangles=1500,
        rgba=[0.75, 0.15, 0.12, 1],
    )
    # A mesh collides as its convex hull, which would be a lid: use a floor and twelve walls.
    floor_m = 0.047 * _BOWL_SCALE
    box = {"type": mujoco.mjtGeom.mjGEOM_BOX, "group": 3}
    body.add_geom(pos=[0, 0, 0.002], size=[0.85 * floor_m, 0.85 * floor_m, 0.002], mass=0.2, **box)
    slope = np.array([BOWL_RADIUS_M - floor_m, BOWL_HEIGHT_M - 0.004])
    for angle in np.linspace(0, 2 * np.pi, 12, endpoint=False):
        outward = np.array([np.cos(angle), np.sin(angle), 0.0])
        up = np.array([0.0, 0.0, 1.0])
        body.add_geom(
            pos=outward * (floor_m + slope[0] / 2) + up * (0.004 + slope[1] / 2),
            xyaxes=[*np.cross(up, outward), *(outward * slope[0] + up * slope[1])],
            size=[BOWL_RADIUS_M * np.tan(np.pi / 12), np.linalg.norm(slope) / 2, 0.002],
            mass=0.01,
            **box,
        )
