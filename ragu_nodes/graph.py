"""The one description of the graph. The launch files and `ragu up` both read it."""

from ragu_core.settings import Settings

NODES = {
    "driver": "ragu_nodes.drivers.sim:SimDriver",
    "perception": "ragu_nodes.perception:PerceptionNode",
    "retrieval": "ragu_nodes.retrieval:RetrievalNode",
    "policy": "ragu_nodes.policy:PolicyNode",
    "residual": "orpa_nodes.residual:ResidualNode",
    "control": "ragu_nodes.control:ControlNode",
}


def node_names(settings: Settings) -> list[str]:
    unused = () if settings.guidance.enabled else ("perception", "retrieval")
    return [name for name in NODES if name not in unused]
