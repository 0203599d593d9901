"""Running the episodes that a suite still lacks, and writing its report."""

import argparse
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from ragu_core.configuration import Layer
from ragu_core.errors import InputError, unknown
from ragu_core.schema import read_yaml
from ragu_sim.configuration import configure
from ragu_tools.cli.options import changes_from
from ragu_tools.cli.report import Report
from ragu_tools.eval.jobs import Job, Trial, prepare
from ragu_tools.eval.suites.description import Cell, Suite, cells_of, read_suite, suite_file
from ragu_tools.eval.suites.journal import Identity, Journal, identify, open_journal
from ragu_tools.eval.suites.tables import Result, as_text, write_csv
from ragu_tools.eval.workers import cores, spread

_VIDEOS = 12


def run_suite(arguments: argparse.Namespace, methods: list[str] | None) -> Report:
    path = suite_file(arguments.suite)
    suite, cells = _read(path, arguments, methods)
    for settings in dict.fromkeys(cell.trial[0] for cell in cells):
        prepare(settings)
    identities = {cell.trial: identify(cell.trial) for cell in cells}
    folder = arguments.output or Path("out", "suites", path.stem)
    with open_journal(folder / "episodes.jsonl", arguments.reuse) as journal:
        if journal.damaged_lines:
            print(f"{journal.damaged_lines} damaged lines of episodes.jsonl are passed over")
        if stale := _stale(cells, identities, journal):
            fate = "are counted" if arguments.reuse else "are not counted without --reuse"
            print(f"{stale} episodes here were run by other code or weights, and {fate}")
        if not arguments.report_only:
            _run(_missing(cells, identities, journal), identities, journal, arguments)
        results = [_result(cell, identities[cell.trial], journal) for cell in cells]
        write_csv(folder / "results.csv", results)

        from ragu_tools.eval.suites.films import film_failures
        from ragu_tools.eval.suites.page import write_page

        count = _VIDEOS if arguments.videos is None else arguments.videos
        films = film_failures(results, identities, folder / "videos", count, arguments.jobs)
        reused = _stale(cells, identities, journal) if arguments.reuse else 0
        write_page(folder / "report.html", suite, results, films, reused)
    files = {"report": str(folder / "report.html"), "csv": str(folder / "results.csv")}
    text = "\n\n".join([as_text(results), "Report: {report}\nCSV: {csv}".format(**files)])
    return Report({"results": [result.data for result in results], **files}, text)


def _read(
    path: Path, arguments: argparse.Namespace, methods: list[str] | None
) -> tuple[Suite, list[Cell]]:
    changes = changes_from(arguments)
    for option in ("scene", "shift", "seed", "episodes"):
        if getattr(arguments, option) is not None:
            del changes[f"sim.{option}"]
    configure({"sim.seed": arguments.seed or 0})  # for its range
    options = ("episodes", "seed", "delay_ms", "feedback", "wrong_words")
    given = {name: getattr(arguments, name) for name in options}
    suite = read_suite(path, {name: value for name, value in given.items() if value is not None})
    asked: list[Layer] = [(changes, "")]
    if arguments.config:
        asked.insert(0, (read_yaml(arguments.config), str(arguments.config)))
    every = cells = list(cells_of(suite, str(path), asked))
    picks = {"task": [arguments.scene], "shift": [arguments.shift], "method": methods or []}
    for axis, names in picks.items():
        present = dict.fromkeys(getattr(cell, axis) for cell in every)
        for name in filter(None, names):
            if name not in present:
                raise unknown(f"{axis} in {path.name}:", name, present)
        cells = [cell for cell in cells if not any(names) or getattr(cell, axis) in names]
    if not cells:
        raise InputError(f"no cell of {path.name} has that task, shift and method together")
    return suite, cells


def _stale(cells: Sequence[Cell], identities: Mapping[Trial, Identity], journal: Journal) -> int:
    named = ((identities[cell.trial], cell.seeds) for cell in cells)
    episodes = {(identity, seed) for identity, seeds in named for seed in seeds}
    return sum(journal.is_stale(*episode) for episode in episodes)


def _missing(
    cells: Sequence[Cell], identities: Mapping[Trial, Identity], journal: Journal
) -> list[Job]:
    """Cells that share a scene and a seed share a job, so that they share its detections."""
    groups: dict[tuple[str, str], dict[int, dict[Identity, Trial]]] = defaultdict(dict)
    for cell in cells:
        identity = identities[cell.trial]
        for seed in cell.seeds:
            if not journal.find(identity, seed):
                groups[cell.task, cell.shift].setdefault(seed, {})[identity] = cell.trial
    return [
        Job(tuple(trials.values()), seed)
        for by_seed in groups.values()
        for seed, trials in by_seed.items()
    ]


def _run(
    jobs: Sequence[Job],
    identities: Mapping[Trial, Identity],
    journal: Journal,
    arguments: argparse.Namespace,
) -> None:
    from ragu_tools.eval.evaluation import evaluator

    episodes = sum(len(job.trials) for job in jobs)
    print(f"{episodes} episodes to run, in {len(jobs)} scenes")
    processes = arguments.jobs or (None if arguments.ray else min(cores(), 1 + episodes // 16))
    finished = spread(evaluator, jobs, "scenes", processes, arguments.ray)
    for outcomes, job in zip(finished, jobs, strict=True):
        for trial, outcome in zip(job.trials, outcomes, strict=True):
            journal.add(identities[trial], job.seed, outcome)


def _result(cell: Cell, identity: Identity, journal: Journal) -> Result:
    found = ((seed, journal.find(identity, seed)) for seed in cell.seeds)
    return Result(cell, [(seed, outcome) for seed, outcome in found if outcome])
