"""The one description of the graph. The launch files and `ragu up` both read it."""

from ragu_core.errors import unknown
from ragu_core.settings import Settings
from ragu_core.settings.declaring import listed

NODES = {
    "driver": "ragu_nodes.drivers.sim:SimDriver",
    "arm": "ragu_nodes.drivers.arm:ArmNode",
    "cameras": "ragu_nodes.drivers.cameras:CamerasNode",
    "perception": "ragu_nodes.perception:PerceptionNode",
    "retrieval": "ragu_nodes.retrieval:RetrievalNode",
    "policy": "ragu_nodes.policy:PolicyNode",
    "residual": "orpa_nodes.residual:ResidualNode",
    "control": "ragu_nodes.control:ControlNode",
    "recorder": "ragu_nodes.recording.recorder:RecorderNode",
    "console": "ragu_tools.console.node:ConsoleNode",
}


def node_names(settings: Settings) -> list[str]:
    guided = settings.guidance.enabled
    needed = {
        "driver": is_simulated(settings),
        "arm": settings.hardware,
        "cameras": bool(settings.rig),
        "perception": guided,
        "retrieval": guided,
        "recorder": bool(settings.record),
        "console": settings.console.enabled,
    }
    return [name for name in NODES if needed.get(name, True)]


def local_names(settings: Settings) -> list[str]:
    """Those of `node_names` that this machine runs."""
    names = node_names(settings)
    for name in listed(settings.only):
        if name not in names:
            raise unknown("node of this graph", name, names)
    return list(dict.fromkeys(listed(settings.only))) or names


def is_simulated(settings: Settings) -> bool:
    return not (settings.hardware or settings.use_sim_time)
