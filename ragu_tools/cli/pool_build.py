"""`ragu pool build`: a data set in, a pool file out."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from ragu_core.files import replacing
from ragu_tools.cli.options import between
from ragu_tools.cli.report import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", help="a data set's folder or file, or metaworld:TASK")
    parser.add_argument("--category", default="pick-and-place", metavar="NAME")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    parser.add_argument("--demos", type=between(1, 10_000), default=100, metavar="N")
    parser.add_argument("--robot", help="the robot that made it, if it holds joints and not poses")
    parser.add_argument("--space", help="its action space, such as so101, or a YAML file")
    parser.add_argument(
        "--topic", action="append", default=[], metavar="NAME=TOPIC", help="such as joints=/arm/q"
    )
    parser.add_argument(
        "--gripper", choices=("open-high", "open-low"), help="open-low: the data has 1 for closed"
    )
    parser.add_argument("--keyword", action="append", default=[], help="another word that counts")
    parser.add_argument(
        "--unlabelled", action="store_true", help="keep episodes with no instruction"
    )
    parser.add_argument(
        "--reference", type=int, metavar="EPISODE", help="prune by DTW from this one"
    )


def run(arguments: argparse.Namespace) -> Report:
    from ragu_core.demos.named_pools import METAWORLD
    from ragu_core.demos.pool import build_pool
    from ragu_core.demos.recording import Recording
    from ragu_core.demos.sources import open_data_set
    from ragu_core.policies.actions.space import load_space
    from ragu_core.robot.description import load_robot
    from ragu_core.tasks.skills import category_named
    from ragu_sim.metaworld_pools import metaworld_recordings
    from ragu_tools.cli.pool_show import describe

    category = category_named(arguments.category).extended(arguments.keyword, arguments.unlabelled)
    source = arguments.source
    robot = load_robot(arguments.robot) if arguments.robot else None
    recordings: Iterable[Recording]
    if source.startswith(METAWORLD):
        tasks = source.removeprefix(METAWORLD)
        name, recordings = source, metaworld_recordings(tasks, episodes=2 * arguments.demos)
    else:
        # A pool is shared with others, so it names its data set and not the path to it.
        name = Path(source).resolve().name
        space = load_space(arguments.space) if arguments.space else None
        recordings = open_data_set(source, robot, arguments.topic, space)
    with replacing(arguments.output) as scratch:
        pool = build_pool(recordings, category, name, arguments.demos, arguments.gripper)
        if arguments.reference is not None:
            pool = pool.with_reference(arguments.reference)
        pool.save(scratch)
    report = describe(pool)
    return Report(report.data, f"{report.text.splitlines()[0]}\nwrote {arguments.output}")
