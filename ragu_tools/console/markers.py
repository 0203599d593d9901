"""The picture as markers, for RViz."""

from collections.abc import Iterator
from typing import Any

from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ragu_core.arrays import Floats
from ragu_tools.console.picture import BODY, Colour, Picture, cylinders


def to_markers(picture: Picture, header: Header) -> MarkerArray:
    markers = list(_markers(picture))
    for number, marker in enumerate(markers):
        marker.header, marker.id = header, number
    return MarkerArray(markers=markers)


def _markers(picture: Picture) -> Iterator[Marker]:
    body = picture.body
    for centre, turn, length, radius in zip(*cylinders(body), body.radii, strict=True):
        pose = Pose(
            position=_point(centre),
            orientation=Quaternion(**dict(zip("wxyz", turn.tolist(), strict=True))),
        )
        size = (2 * radius, 2 * radius, max(length, 1e-4))
        yield _marker("robot", Marker.CYLINDER, BODY, size, pose=pose)
    for ends in (body.starts, body.ends):
        for end, radius in zip(ends, body.radii, strict=True):
            yield _marker(
                "robot", Marker.SPHERE, BODY, (2 * radius,) * 3, pose=Pose(position=_point(end))
            )
    for lines in picture.lines:
        points = [_point(point) for point in lines.segments.reshape(-1, 3)]
        action, size = Marker.ADD if points else Marker.DELETE, (lines.width_m, 0, 0)
        yield _marker(
            lines.name, Marker.LINE_LIST, lines.colour, size, points=points, action=action
        )


def _marker(name: str, kind: int, colour: Colour, size: tuple[float, ...], **more: Any) -> Marker:
    red, green, blue = (value / 255 for value in colour)
    x, y, z = map(float, size)
    paint = ColorRGBA(r=red, g=green, b=blue, a=1.0)
    return Marker(ns=name, type=kind, color=paint, scale=Vector3(x=x, y=y, z=z), **more)


def _point(point: Floats) -> Point:
    x, y, z = point.tolist()
    return Point(x=x, y=y, z=z)
