"""`ragu serve`: the guided policy behind a websocket, with no ROS."""

import argparse
import contextlib
import signal

from ragu_tools.cli.options import add_configuration, between, settings_from
from ragu_tools.cli.report import Report
from ragu_tools.eval.baselines import BASELINES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoint", metavar="POLICY", help="as for policy.checkpoint")
    parser.add_argument("--robot", help="default: franka")
    parser.add_argument("--host", default="127.0.0.1", help="there is no authentication")
    parser.add_argument("--port", type=between(0, 65535), default=8000)
    add_configuration(parser)


def run(arguments: argparse.Namespace) -> Report:
    from ragu_core.policies.action_space import ActionSpace
    from ragu_core.policies.loading import load_policy
    from ragu_core.robot.description import load_robot
    from ragu_core.serving.server import PolicyServer

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    settings = settings_from(arguments, None)
    robot = load_robot(settings.robot)
    policy = load_policy(settings.policy, robot)
    period_s = settings.policy.period_s(robot.period_s)
    server = PolicyServer(
        robot, policy, period_s, ActionSpace(robot, settings.policy).kind, BASELINES
    )
    with server.listen(arguments.host, arguments.port) as listener:
        address = f"ws://{arguments.host}:{listener.socket.getsockname()[1]}"
        print(f"serving {settings.policy.checkpoint} on {address}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            listener.serve_forever()
    return Report({"address": address}, "stopped")
