"""The options of the commands that run, check, steer and replay the graph."""

import argparse
from pathlib import Path
from typing import Any

from ragu_tools.cli.arguments.common import add_configuration, add_settings, between, command

_ROBOTS = "franka, aloha or gr1; with --hardware also panda, franka-robotiq or a YAML file"
_VERBS = ("enable", "disable", "recover", "home", "start", "confirm", "done", "stop", "resume")


def add(commands: Any) -> None:
    up = command(commands, "up", "run the graph; simulated unless --hardware")
    up.add_argument("robot", help=_ROBOTS)
    up.add_argument("--scene", help="the simulated task, if not the robot's usual one")
    up.add_argument("--episodes", type=between(1, 10**6), metavar="N", help="default: until Ctrl-C")
    up.add_argument("--record", metavar="BAG", help="write a rosbag2 to this new folder")
    _flag(up, "--console", "serve the operator's console on 127.0.0.1")
    _flag(up, "--use-sim-time", "run no driver, and follow a bag that is played with a clock")
    _flag(up, "--hardware", "drive a real arm, after `ragu call enable`")
    _add_run(up)
    add_settings(up)

    call = command(commands, "call", "call one of the running graph's services")
    call.add_argument("verb", choices=_VERBS)
    call.add_argument("--task", default="", metavar="TEXT", help="for start")
    call.add_argument("--seed", type=between(0, 10**9), default=0, metavar="S", help="for start")

    doctor = command(commands, "doctor", "check the install, topics, calibration and checkpoint")
    doctor.add_argument("robot", nargs="?", help=_ROBOTS)
    _flag(doctor, "--hardware", "check a real arm's topics; nothing moves")
    _add_run(doctor)
    add_configuration(doctor)

    replay = command(commands, "replay", "recompute the commands from a bag")
    replay.add_argument("bag", type=Path, help="a rosbag2 folder, or an .mcap or .db3 file")
    replay.add_argument("--robot", help="for a bag that ragu did not record; default: franka")
    replay.add_argument(
        "--topic", action="append", default=[], metavar="NAME=TOPIC", help="such as wrist=/cam/rgb"
    )
    replay.add_argument("-o", "--output", type=Path, metavar="CSV", help="save the commands")
    replay.add_argument("--plot", type=Path, metavar="FILE", help="draw them as PNG, SVG or PDF")
    _add_run(replay)
    add_configuration(replay)

    export = command(commands, "export", "turn a recorded run into a LeRobot data set")
    export.add_argument("bag", type=Path)
    export.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")


def _add_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--task", metavar="TEXT", help="what to do, in words")
    parser.add_argument("--method", help="a file of config/methods, such as base or ragu-paper")
    parser.add_argument("--checkpoint", metavar="POLICY", help="as for policy.checkpoint")
    parser.add_argument("--rig", metavar="FILE", help="a YAML file of real cameras")


def _flag(parser: argparse.ArgumentParser, name: str, help: str) -> None:
    """None when absent, so that a settings file can still set it."""
    parser.add_argument(name, action="store_const", const=True, help=help)
