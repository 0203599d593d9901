"""`ragu replay`: recompute a bag's commands, and say where they first differ."""

import argparse
import csv
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from ragu_core.files import replacing
from ragu_core.startup import one_thread
from ragu_tools.cli.options import add_configuration, add_run, changes_from
from ragu_tools.cli.report import Report, printable

if TYPE_CHECKING:
    from ragu_tools.replay.result import Replay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="a rosbag2 folder, or an .mcap or .db3 file")
    parser.add_argument("--robot", help="for a bag that ragu did not record; default: franka")
    parser.add_argument(
        "--topic", action="append", default=[], metavar="NAME=TOPIC", help="such as wrist=/cam/rgb"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="CSV", help="save the commands")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw them as PNG, SVG or PDF")
    add_run(parser)
    add_configuration(parser)


def run(arguments: argparse.Namespace) -> Report:
    from ragu_tools.ros import require_ros

    one_thread()  # as in the nodes, so that sums round the same way
    require_ros()
    from ragu_tools.replay.replaying import replay

    changes, method, file = changes_from(arguments), arguments.method, arguments.config
    result = replay(arguments.bag, changes, method=method, file=file, mapping=arguments.topic)
    divergence = result.divergence() if result.is_ours else None
    speed = (result.stamps_ns[-1] - result.stamps_ns[0]) * 1e-9 / result.seconds
    lines = [
        f"{len(result.stamps_ns)} ticks, {result.commanded} commands, {speed:.1f} times real time",
        *result.notes,
    ]
    if not result.is_ours:
        lines.append(f"at most {result.max_error_rad:.2g} rad from where the recorded arm went")
    elif not (result.commanded or divergence):
        lines.append("the bag holds no command to compare")
    elif divergence:
        lines.append(f"first difference: {divergence}; largest: {result.max_error_rad:.2g} rad")
    else:
        lines.append(f"every command matches, to {result.max_error_rad:.1g} rad")
    if arguments.output:
        _write_table(result, arguments.output)
    if arguments.plot:
        from ragu_tools.replay.plot import save_plot

        save_plot(result, arguments.plot)
    data = {
        "ticks": len(result.stamps_ns),
        "commands": result.commanded,
        "max_command_error_rad": result.max_error_rad,
        "first_divergence": divergence and asdict(divergence),
        "times_real_time": float(speed),
        "notes": result.notes,
    }
    failed = bool(divergence and not (changes or method or file))
    failed |= not (result.commanded or divergence)
    return Report(data, "\n".join(map(printable, lines)), exit_code=int(failed))


def _write_table(result: "Replay", path: Path) -> None:
    names = result.robot.joint_names
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as stream:
        table = csv.writer(stream)
        table.writerow(["stamp_ns", *names, *(f"recorded {name}" for name in names)])
        for row in zip(result.stamps_ns, result.commands, result.recorded, strict=True):
            table.writerow([row[0], *row[1], *row[2]])
