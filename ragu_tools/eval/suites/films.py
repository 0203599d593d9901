"""Videos of failures. A seed always gives the same episode, so each is played again and filmed."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ragu_core.arrays import Pixels
from ragu_core.files import replacing
from ragu_tools.eval.jobs import Trial
from ragu_tools.eval.outcome import Outcome
from ragu_tools.eval.suites.description import Cell
from ragu_tools.eval.suites.journal import Identity
from ragu_tools.eval.suites.tables import Result, grouped
from ragu_tools.eval.workers import spread

_SIZE = (400, 304)
_FRAME_NS = 200_000_000
_FPS = 10


@dataclass(frozen=True)
class Film:
    """The video of one failed episode."""

    cell: Cell
    seed: int
    outcome: Outcome
    path: Path


def film_failures(
    results: Sequence[Result],
    identities: Mapping[Trial, Identity],
    folder: Path,
    count: int,
    jobs: int | None,
) -> list[Film]:
    """Up to `count`, shared out among the methods, and within a method among the tasks."""

    def failures(result: Result) -> Iterator[Film]:
        identity = identities[result.cell.trial]
        for seed, outcome in result.episodes:
            if not (outcome.success or outcome.fault):
                yield Film(result.cell, seed, outcome, folder / f"{''.join(identity)}-{seed}.mp4")

    def of_method(members: list[Result]) -> Iterator[Film]:
        by_task = grouped(members, lambda cell: cell.task).values()
        return _in_turn([_in_turn([failures(result) for result in task]) for task in by_task])

    chosen: dict[Path, Film] = {}
    for film in _in_turn([*map(of_method, grouped(results, lambda cell: cell.method).values())]):
        if len(chosen) == count:
            break
        chosen.setdefault(film.path, film)
    films = sorted(chosen.values(), key=lambda film: film.cell.task)
    wanted = [(film.cell.trial, film.seed, film.path) for film in films if not film.path.exists()]
    list(spread(_camera, wanted, "filming", jobs))
    return [film for film in films if film.path.exists()]


def _in_turn(sources: Sequence[Iterator[Film]]) -> Iterator[Film]:
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*sources)))


@contextmanager
def _camera() -> Iterator[Callable[[tuple[Trial, int, Path]], None]]:
    import imageio.v3 as imageio

    from ragu_tools.eval.evaluation import Stage
    from ragu_tools.eval.rollout import Rollout
    from ragu_tools.pictures.video import picture

    def film(wanted: tuple[Trial, int, Path]) -> None:
        trial, seed, path = wanted
        frames: list[Pixels] = []

        def watch(rollout: Rollout) -> None:
            if rollout.now_ns >= len(frames) * _FRAME_NS:
                paths = rollout.candidates.paths if rollout.candidates else None
                chosen = -1 if rollout.chosen is None else rollout.chosen
                frames.append(picture(stage.task, paths, chosen, _SIZE))

        # An episode from another kind of machine, or from other code, may not fail here.
        if not stage.play(trial, seed, watch).success and frames:
            with replacing(path) as scratch:
                imageio.imwrite(scratch, frames, plugin="FFMPEG", fps=_FPS)

    with closing(Stage()) as stage:
        yield film
