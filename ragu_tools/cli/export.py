"""`ragu export`: a bag as a LeRobot data set."""

import argparse

from ragu_tools.cli.report import Report
from ragu_tools.ros import require_ros


def run(arguments: argparse.Namespace) -> Report:
    require_ros()
    from ragu_tools.replay.export import export

    episodes, frames = export(arguments.bag, arguments.output)
    text = f"wrote {frames} frames in {episodes} episodes to {arguments.output}"
    return Report({"episodes": episodes, "frames": frames, "output": str(arguments.output)}, text)
