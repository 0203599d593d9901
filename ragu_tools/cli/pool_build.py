"""`ragu pool build`: a data set in, a pool file out."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from ragu_core.demos.categories import category_named
from ragu_core.demos.named_pools import METAWORLD
from ragu_core.demos.pool import build_pool
from ragu_core.demos.recording import Recording
from ragu_core.demos.sources import open_data_set
from ragu_core.files import replacing
from ragu_core.robot.description import load_robot
from ragu_sim.metaworld_pools import metaworld_recordings
from ragu_tools.cli.pool_show import describe
from ragu_tools.cli.report import Report


def run(arguments: argparse.Namespace) -> Report:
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
        recordings = open_data_set(source, robot, arguments.topic)
    with replacing(arguments.output) as scratch:
        pool = build_pool(recordings, category, name, arguments.demos, arguments.gripper)
        if arguments.reference is not None:
            pool = pool.with_reference(arguments.reference)
        pool.save(scratch)
    report = describe(pool)
    return Report(report.data, f"{report.text.splitlines()[0]}\nwrote {arguments.output}")
