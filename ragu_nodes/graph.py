"""The one description of the graph. The launch files and `ragu up` both read it."""

from ragu_core.errors import unknown
from ragu_core.settings import Settings
from ragu_core.settings.declaring import listed


def node_names(settings: Settings) -> list[str]:
    guided = settings.guidance.enabled
    needed = {
        "driver": is_simulated(settings),
        "arm": settings.hardware,
        "cameras": bool(settings.rig),
        "perception": guided,
        "retrieval": guided,
        "policy": True,
        "residual": True,
        "control": True,
        "recorder": bool(settings.record),
        "console": settings.console.enabled,
    }
    return [name for name, is_needed in needed.items() if is_needed]


def local_names(settings: Settings) -> list[str]:
    """Those of `node_names` that this machine runs."""
    names = node_names(settings)
    for name in listed(settings.only):
        if name not in names:
            raise unknown("node of this graph", name, names)
    return list(dict.fromkeys(listed(settings.only))) or names


def is_simulated(settings: Settings) -> bool:
    return not (settings.hardware or settings.use_sim_time)
