"""`ragu serve`: the guided policy behind a websocket, with no ROS."""

import argparse
import contextlib
import signal
import threading

from ragu_tools.cli.options import add_configuration, between, settings_from
from ragu_tools.cli.report import Report
from ragu_tools.eval.baselines import BASELINES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoint", metavar="POLICY", help="as for policy.checkpoint")
    parser.add_argument("--robot", help="default: franka; `tool` serves tool poses with no arm")
    parser.add_argument("--host", default="127.0.0.1", help="there is no authentication")
    parser.add_argument("--port", type=between(0, 65535), default=8000)
    add_configuration(parser)


def run(arguments: argparse.Namespace) -> Report:
    from ragu_core.policies.actions.codec import codec_of
    from ragu_core.policies.loading import load_policy
    from ragu_core.robot.description import load_robot
    from ragu_runtime.server import PolicyServer

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    settings = settings_from(arguments, None)
    named = None if settings.robot == "tool" else load_robot(settings.robot)
    policy = load_policy(settings.policy, named)
    codec = codec_of(policy, named or load_robot("tool"))
    period_s = 1 / settings.policy.rate_hz if settings.policy.rate_hz else codec.period_s
    server = PolicyServer(codec.robot, policy, period_s, settings, BASELINES)
    with server.listen(arguments.host, arguments.port) as listener:
        address = f"ws://{arguments.host}:{listener.socket.getsockname()[1]}"
        print(f"serving {settings.policy.checkpoint} on {address}", flush=True)
        # Each client's thread is then a daemon too, so none that stays connected holds up the exit.
        serving = threading.Thread(target=listener.serve_forever, daemon=True)
        with contextlib.suppress(KeyboardInterrupt):
            serving.start()
            serving.join()
    return Report({"address": address}, "stopped")
