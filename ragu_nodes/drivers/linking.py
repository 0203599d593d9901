"""The link that a driver file names. Only that maker's ROS packages are imported."""

from ragu_core.errors import RaguError
from ragu_core.robot.wiring import InterbotixWiring, TrajectoryWiring
from ragu_nodes.drivers.link import Link
from ragu_nodes.node import RaguNode


def link_for(node: RaguNode, wiring: TrajectoryWiring | InterbotixWiring) -> Link:
    try:
        if isinstance(wiring, InterbotixWiring):
            from ragu_nodes.drivers.aloha import AlohaLink

            return AlohaLink(node, wiring)
        from ragu_nodes.drivers.trajectory import TrajectoryLink

        return TrajectoryLink(node, wiring)
    except ImportError as error:
        raise RaguError(
            f"this arm needs the ROS package {error.name}; source the workspace of its driver"
        ) from error
