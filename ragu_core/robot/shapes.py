"""A URDF's collision cylinders and spheres."""

from xml.etree import ElementTree

import pinocchio as pin

from ragu_core.robot.description import Robot


def collision_shapes(robot: Robot) -> list[pin.GeometryObject]:
    """Other shapes are left out, so a maker's URDF loads without its mesh files."""
    root = ElementTree.fromstring(robot.urdf)
    for link in root.iter("link"):
        for collision in link.findall("collision"):
            if not any(collision.findall(f"geometry/{kind}") for kind in ("cylinder", "sphere")):
                link.remove(collision)
    text = ElementTree.tostring(root, encoding="unicode")
    model = pin.buildGeomFromUrdfString(robot.model, text, pin.GeometryType.COLLISION)
    return [pin.GeometryObject(shape) for shape in model.geometryObjects]
