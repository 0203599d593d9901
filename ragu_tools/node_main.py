"""`ragu-node NAME --ros-args -p SETTING:=VALUE ...`: one node, in its own process."""

import importlib
import os
import signal
import sys

from ragu_core.errors import RaguError, not_installed, unknown
from ragu_core.startup import loading_for_good, one_thread
from ragu_nodes import environment

_POLL_S = 0.1
# Named, not imported, so that each process loads only its own node.
_NODES = {
    "driver": "ragu_nodes.drivers.sim:SimDriver",
    "arm": "ragu_nodes.drivers.arm:ArmNode",
    "cameras": "ragu_nodes.drivers.cameras:CamerasNode",
    "perception": "ragu_tools.eval.nodes:ExperimentPerceptionNode",
    "retrieval": "ragu_nodes.retrieval:RetrievalNode",
    "policy": "ragu_tools.eval.nodes:ExperimentPolicyNode",
    "residual": "orpa_nodes.residual:ResidualNode",
    "control": "ragu_nodes.control:ControlNode",
    "recorder": "ragu_nodes.recording.recorder:RecorderNode",
    "console": "ragu_tools.console.node:ConsoleNode",
}


def main() -> int:
    # Until the node exists there is nothing to tidy, and Ctrl-C in an import would print a trace.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
    environment.prepare()
    one_thread()
    name = sys.argv[1] if len(sys.argv) > 1 else ""
    try:
        _run(name)
    except RaguError as error:
        print(f"ragu {name}: {error}", file=sys.stderr)
        return error.exit_code
    return 0


def _run(name: str) -> None:
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    if name not in _NODES:
        raise unknown("node", name, _NODES)
    module, _, node_class = _NODES[name].partition(":")
    # rclpy's own handler would shut the context down under a running callback.
    rclpy.init(args=sys.argv[2:], signal_handler_options=SignalHandlerOptions.NO)
    try:
        with loading_for_good():
            node = getattr(importlib.import_module(module), node_class)(name)
        signals: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda received, _: signals.append(received))
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        while not signals and not node.finished:
            executor.spin_once(_POLL_S)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)  # or a second one would kill it on its way out
        node.close()
        node.destroy_node()
    except ModuleNotFoundError as error:
        raise not_installed(error) from error
    finally:
        rclpy.try_shutdown()


if __name__ == "__main__":
    sys.exit(main())
