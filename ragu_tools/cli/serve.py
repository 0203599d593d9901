"""`ragu serve`: the guided policy behind a websocket, with no ROS."""

import argparse
import contextlib
import signal

from ragu_core.policies.action_space import ActionSpace
from ragu_core.policies.loading import load_policy
from ragu_core.robot.description import load_robot
from ragu_core.serving.server import PolicyServer
from ragu_tools.cli.options import settings_from
from ragu_tools.cli.report import Report


def run(arguments: argparse.Namespace) -> Report:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    settings = settings_from(arguments, None)
    robot = load_robot(settings.robot)
    policy = load_policy(settings.policy, robot)
    period_s = settings.policy.period_s(robot.period_s)
    server = PolicyServer(robot, policy, period_s, ActionSpace(robot, settings.policy).kind)
    with server.listen(arguments.host, arguments.port) as listener:
        address = f"ws://{arguments.host}:{listener.socket.getsockname()[1]}"
        print(f"serving {settings.policy.checkpoint} on {address}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            listener.serve_forever()
    return Report({"address": address}, "stopped")
