"""Running the graph, and watching it until its episodes are over."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ragu_core.errors import InputError, RaguError
from ragu_core.settings import Settings
from ragu_nodes import preflight
from ragu_nodes.graph import local_names
from ragu_tools.processes import Processes, node_processes
from ragu_tools.ros import Client, ros_client

_DISCOVERY_S, _LATE_DISCOVERY_S = 1.0, 5.0
_TAKEN = "another ragu graph is running; end it, or set another ROS_DOMAIN_ID"


@dataclass
class LiveRun:
    """What the graph reported while it ran."""

    outcomes: list[Any] = field(default_factory=list)
    """SimOutcome messages."""
    figures: dict[str, str] = field(default_factory=dict)
    """The nodes' latest values from /diagnostics."""
    problem: str = ""
    """The last one that a node reported."""
    interrupted: bool = False

    def note(self, diagnostics: Any) -> None:
        for status in diagnostics.status:
            if status.name.startswith("ragu/"):
                self.figures |= {pair.key: pair.value for pair in status.values}
                if status.level == status.ERROR:
                    self.problem = status.message


def run_graph(
    settings: Settings, attach: Callable[[Client, Processes], None] | None = None
) -> LiveRun:
    """`attach` may subscribe to more topics, or start more processes, before the nodes start."""
    run, names = LiveRun(), local_names(settings)
    with ros_client("up") as client, node_processes(settings) as processes:
        discovered_at = time.monotonic() + _DISCOVERY_S  # it goes on during the checks
        preflight.check(settings)
        from ragu_nodes import topics

        if "control" in names and client.spin_until(
            lambda: client.node.count_publishers(topics.EPISODE.name),
            discovered_at - time.monotonic(),
        ):
            raise RaguError(_TAKEN)
        topics.SIM_OUTCOME.subscribe(client.node, run.outcomes.append)
        topics.DIAGNOSTICS.subscribe(client.node, run.note)
        if attach:
            attach(client, processes)

        def is_second() -> bool:
            return client.node.count_publishers(topics.EPISODE.name) > 1

        def ended() -> list[str]:
            return [name for name in names if processes.by_name[name].poll() is not None]

        try:
            for name in names:
                processes.start_node(name)
            # On a busy machine, discovery can take longer than we waited above.
            client.spin_until(lambda: ended() or is_second(), _LATE_DISCOVERY_S)
            if is_second():
                raise RaguError(_TAKEN)
            client.spin_until(ended, float("inf"))
        except KeyboardInterrupt:
            run.interrupted = True
            return run
        name = max(ended(), key=lambda name: abs(processes.by_name[name].returncode))
        code = processes.by_name[name].returncode
    if code or len(run.outcomes) < max(settings.sim.episodes, 1):
        kind = InputError if code == InputError.exit_code else RaguError
        raise kind(f"the {name} node ended with code {code}")
    return run
