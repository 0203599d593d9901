"""The graph's nodes as child processes, none of which outlives its parent."""

import ctypes
import json
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from ragu_core.settings import Settings

_PR_SET_PDEATHSIG = 1
_GRACE_S = 5.0


class Processes:
    """The processes of a graph, which all end together."""

    def __init__(self, parameters: Path | None = None) -> None:
        self._parameters = parameters
        self.by_name: dict[str, subprocess.Popen[bytes]] = {}

    def start_node(self, name: str, module: str = "ragu_tools.node_main") -> None:
        self.start(name, module, name, "--ros-args", "--params-file", str(self._parameters))

    def start(self, name: str, module: str, *arguments: str) -> None:
        prctl = ctypes.CDLL(None).prctl
        self.by_name[name] = subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=sys.__stderr__,
            # Ctrl-C reaches the parent alone, which then ends the children in order.
            start_new_session=True,
            preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
        )

    def end(self) -> None:
        """Control first, so that the driver is still there to take its braking commands."""
        for group in (["control"], list(self.by_name)):
            running = [self.by_name[name] for name in group if name in self.by_name]
            for process in running:
                process.terminate()
            for process in running:
                try:
                    process.wait(_GRACE_S)
                except subprocess.TimeoutExpired:
                    process.kill()
                    process.wait()


@contextmanager
def node_processes(settings: Settings) -> Iterator[Processes]:
    with tempfile.TemporaryDirectory(prefix="ragu-") as folder:
        file = Path(folder, "parameters.yaml")
        # Quoted, or ROS would read text such as "on" or "1" as YAML.
        values = {key: _scalar(value) for key, value in settings.flat().items()}
        lines = "".join(f"    {key}: {value}\n" for key, value in values.items())
        file.write_text(f"/**:\n  ros__parameters:\n{lines}", encoding="utf-8")
        processes = Processes(file)
        try:
            yield processes
        finally:
            processes.end()


def _scalar(value: object) -> str:
    if isinstance(value, str):
        return yaml.safe_dump(value, default_style='"', width=sys.maxsize).strip()
    return json.dumps(value)
