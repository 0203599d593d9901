"""`ragu train gain`: how much of a delta or velocity action the arm really makes in one row."""

import argparse
from pathlib import Path

from ragu_tools.cli.report import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a LeRobot data set")
    parser.add_argument("--space", help="its action space; default: DROID's own columns")
    parser.add_argument("--robot", help="the robot that made it, if it holds joints and not poses")


def run(arguments: argparse.Namespace) -> Report:
    from ragu_core.demos.tracking_gain import fit_gain
    from ragu_core.policies.actions.space import load_space
    from ragu_core.robot.description import load_robot

    space = load_space(arguments.space) if arguments.space else None
    fit = fit_gain(arguments.data, space, load_robot(arguments.robot) if arguments.robot else None)
    quality = f"{fit.frames} frames, correlation {fit.correlation:.2f}"
    return Report(fit._asdict(), f"policy.tracking_gain: {fit.tracking_gain:.3f}  # {quality}")
