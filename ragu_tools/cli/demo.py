"""`ragu demo`: the live graph twice on one scene, unguided and then guided."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from ragu_core.errors import InputError, RaguError
from ragu_core.files import replacing
from ragu_tools.cli.report import Report

if TYPE_CHECKING:
    from ragu_core.settings import Settings
    from ragu_tools.pictures.footage import Moment
    from ragu_tools.pictures.video import Take

_TITLES = {"base": "Policy alone", "ragu": "Policy + RAGu"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("out/demo.mp4"), help="MP4 or GIF"
    )


def run(arguments: argparse.Namespace) -> Report:
    from ragu_sim.configuration import configure

    if arguments.output.suffix.lower() not in (".mp4", ".gif"):
        raise InputError(f"the video must end in .mp4 or .gif, got {arguments.output}")
    changes = {"sim.seed": arguments.seed, "sim.episodes": 1}
    runs = {method: configure(changes, method=method) for method in _TITLES}
    settings = runs["ragu"]
    print(
        f"Task: {settings.task}, with the policy's camera moved 90 degrees round the table.\n"
        'While the arm moves, try this in another terminal: .venv/bin/ragu say "too left"'
    )
    with replacing(arguments.output) as scratch:
        takes = {method: _take(_TITLES[method], runs[method]) for method in runs}

        from ragu_sim.tasks.catalogue import TASKS
        from ragu_tools.pictures.video import write_video

        task = TASKS[settings.sim.scene](detailed=True)
        with task.world:
            task.reset(settings.sim.seed, settings.sim.shift)
            write_video(scratch, task, list(takes.values()))
    data = {method: take.outcome for method, take in takes.items()} | {
        "video": str(arguments.output)
    }
    lines = [f"{take.title}: {take.outcome}" for take in takes.values()]
    return Report(data, "\n".join([*lines, f"Video: {arguments.output}"]))


def _take(title: str, settings: "Settings") -> "Take":
    from ragu_tools.live import run_graph
    from ragu_tools.processes import Processes
    from ragu_tools.ros import Client

    print(f"\n{title}: starting the nodes ...", flush=True)
    moments: list[Moment] = []

    def attach(client: Client, processes: Processes) -> None:
        from ragu_tools.pictures.footage import Footage

        Footage(moments).subscribe(client.node)
        if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
            processes.start("viewer", "ragu_tools.pictures.viewer", settings.sim.scene)

    live = run_graph(settings, attach)
    if live.interrupted:
        raise KeyboardInterrupt
    if not moments:
        raise RaguError("the simulator's state never arrived")

    from ragu_tools.pictures.video import Take

    outcome = live.outcomes[0]
    verdict = "success" if outcome.success else "failure"
    return Take(title, f"{verdict} after {outcome.duration_s:.1f} s", moments)
