"""`ragu export`: a bag as a LeRobot data set."""

import argparse
from pathlib import Path

from ragu_tools.cli.report import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--space", help="the action space to write; default: joint vectors")


def run(arguments: argparse.Namespace) -> Report:
    from ragu_tools.ros import require_ros

    require_ros()
    from ragu_core.policies.actions.space import load_space
    from ragu_tools.replay.export import export

    space = load_space(arguments.space) if arguments.space else None
    episodes, frames = export(arguments.bag, arguments.output, space)
    text = f"wrote {frames} frames in {episodes} episodes to {arguments.output}"
    return Report({"episodes": episodes, "frames": frames, "output": str(arguments.output)}, text)
