"""The boxes and discs that the Franka's objects are made of. Sizes are halves, as in MuJoCo."""

from collections.abc import Sequence
from typing import Any

import mujoco

DRAWN_ONLY = {"contype": 0, "conaffinity": 0, "mass": 0}
_SLIDES_AT_N = 30.0


def box(
    body: mujoco.MjsBody, name: str, size_m: Sequence[float], rgb: Sequence[float], **more: Any
) -> None:
    body.add_geom(name=name, type=mujoco.mjtGeom.mjGEOM_BOX, size=size_m, rgba=[*rgb, 1], **more)


def disc(
    body: mujoco.MjsBody, name: str, size_m: Sequence[float], rgb: Sequence[float], **more: Any
) -> None:
    kind = mujoco.mjtGeom.mjGEOM_CYLINDER
    body.add_geom(name=name, type=kind, size=[*size_m, 0], rgba=[*rgb, 1], **more)


def loose(spec: mujoco.MjSpec, name: str) -> mujoco.MjsBody:
    body = spec.worldbody.add_body(name=name)
    body.add_freejoint(name=name)
    return body


def sliding(spec: mujoco.MjSpec, name: str) -> mujoco.MjsBody:
    """A body that stays level, and slides on the table when forced."""
    body = spec.worldbody.add_body(name=name)
    for axis in ([1, 0, 0], [0, 1, 0]):
        body.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis, frictionloss=_SLIDES_AT_N)
    body.add_joint(axis=[0, 0, 1], frictionloss=0.1 * _SLIDES_AT_N)
    return body


def appliance(
    spec: mujoco.MjSpec, name: str, size_m: Sequence[float], rgb: Sequence[float]
) -> mujoco.MjsBody:
    """A heavy box that slides on the table when forced. Its front faces along its x axis."""
    body = sliding(spec, name)
    box(body, name, size_m, rgb, pos=[0, 0, size_m[2] + 0.001], mass=4)
    return body
