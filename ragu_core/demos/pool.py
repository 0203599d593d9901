"""A pool of demonstrations: building it from recordings, and its file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.carries import MIN_CARRY_M, MIN_CLOSURE, PATH_POINTS, looks_reversed
from ragu_core.demos.categories import Category
from ragu_core.demos.recording import Recording, Track
from ragu_core.errors import InputError
from ragu_core.schema import Record
from ragu_core.tensor_file import TensorFormat

DEFAULT_DEMOS = 100
MAX_DEMOS = 10_000
_MAX_REACH_M = 10.0
_REVERSED = "the gripper seems to have 1 for closed; say --gripper open-low, or open-high if not"


class Demo(Record):
    """Which episode of the data set a path came from."""

    episode: int
    instruction: str


class Skipped(Demo):
    """An episode that matched but gave no path, and why."""

    reason: str


class PoolIndex(Record):
    """A pool file's header: its skill, and where its demos came from."""

    category: str
    source: str
    demos: tuple[Demo, ...]
    skipped: tuple[Skipped, ...]
    reference: int | None = None
    """The demo that DTW measures from. None leaves it to the median."""


_FORMAT = TensorFormat("pool", 1, PoolIndex)


@dataclass(frozen=True)
class Pool:
    """Other robots' demonstrations of one skill, as paths of the tool."""

    index: PoolIndex
    paths: Floats
    """(demos, phases, PATH_POINTS, 3) fingertip positions in metres, in the source robot's base
    frame, evenly spaced within each phase. Each phase ends at a waypoint."""

    @property
    def waypoints(self) -> Floats:
        """(demos, phases, 3)."""
        return self.paths[:, :, -1]

    def with_reference(self, episode: int) -> "Pool":
        episodes = [demo.episode for demo in self.index.demos]
        if episode not in episodes:
            raise InputError(f"episode {episode} cannot be the reference: it is not in the pool")
        return Pool(
            self.index.model_copy(update={"reference": episodes.index(episode)}), self.paths
        )

    def drawn(self, size: int, seed: int) -> "Pool":
        """`size` demos at random. For one seed, a larger draw holds every smaller one."""
        if size > len(self.paths):
            raise InputError(f"cannot draw {size} demos from a pool of {len(self.paths)}")
        kept = np.random.default_rng(seed).permutation(len(self.paths))[:size]
        demos = tuple(self.index.demos[at] for at in kept)
        index = self.index.model_copy(update={"demos": demos, "reference": None})
        return Pool(index, self.paths[kept])

    def save(self, path: Path) -> None:
        _FORMAT.write(path, self.index, {"paths": self.paths})

    @classmethod
    def load(cls, path: Path) -> "Pool":
        index, arrays = _FORMAT.read(path)
        if not index.demos:
            raise InputError(f"{path} is an empty pool; build one with `ragu pool build`")
        paths = arrays.get("paths", np.empty(0))
        expected = (len(index.demos), 2, PATH_POINTS, 3)
        if paths.shape != expected or len(paths) > MAX_DEMOS:
            raise _FORMAT.damaged(path, f"its paths have shape {paths.shape}, not {expected}")
        if np.abs(paths).max() > _MAX_REACH_M:
            raise _FORMAT.damaged(path, f"a path lies over {_MAX_REACH_M:g} m from its robot")
        return cls(index, paths.astype(float))


def build_pool(
    recordings: Iterable[Recording],
    category: Category,
    source: str,
    limit: int = DEFAULT_DEMOS,
    gripper: str | None = None,
) -> Pool:
    """The first `limit` demonstrations of `category`. Later recordings are not looked at.

    `gripper` is `open-high` or `open-low`, for a format that does not say which way its own runs.
    """
    demos: list[Demo] = []
    skipped: list[Skipped] = []
    paths: list[Floats] = []
    for recording in recordings:
        demo = Demo(episode=recording.episode, instruction=recording.instruction or "")
        found = category.rejects(recording.instruction) or _paths_or_reason(
            [_directed(track, gripper) for track in recording.read()], category
        )
        if isinstance(found, str):
            skipped.append(Skipped(**demo.model_dump(), reason=found))
            continue
        paths += found
        demos += [demo] * len(found)
        if len(demos) >= limit:
            break
    if not demos:
        raise InputError(
            f"no {category.name} demonstration in {source}: "
            f"{summarise(skipped) or 'it has no episodes'}"
        )
    # The few episodes that pass would have their grasps and releases swapped.
    if sum(entry.reason == _REVERSED for entry in skipped) >= len(set(demos)):
        raise InputError(f"in {source}, {_REVERSED}")
    index = PoolIndex(
        category=category.name, source=source, demos=tuple(demos[:limit]), skipped=tuple(skipped)
    )
    return Pool(index, np.stack(paths[:limit]))


def summarise(skipped: Sequence[Skipped]) -> str:
    """How many episodes were skipped for each reason, on one line."""
    counts = Counter(entry.reason for entry in skipped)
    return "; ".join(f"{reason} ({count})" for reason, count in counts.most_common())


def _directed(track: Track, gripper: str | None) -> Track:
    if track.direction_known or not gripper:
        return track
    opening = 1 - track.opening if gripper == "open-low" else track.opening
    return replace(track, opening=opening, direction_known=True)


def _paths_or_reason(tracks: list[Track], category: Category) -> list[Floats] | str:
    for track in tracks:
        if track.problem:
            return track.problem
        if not track.succeeded:
            return "the episode failed"
        if len(track.opening) < 3:
            return "fewer than 3 frames"
        if not (np.isfinite(track.fingertips_m).all() and np.isfinite(track.opening).all()):
            return "a value is missing or not finite"
        if np.abs(track.fingertips_m).max() > _MAX_REACH_M:
            return f"positions are over {_MAX_REACH_M:g} m from the base, so are not in metres"
        if np.abs(track.opening - 0.5).max() > 1:
            return "the gripper does not run from 0 to 1"
    if category.grasps:
        used = [track for track in tracks if np.ptp(track.opening) >= MIN_CLOSURE]
        if used and all(not t.direction_known and looks_reversed(t.opening) for t in used):
            return _REVERSED
        if category.lifts and not used:
            return f"the gripper never moves by {MIN_CLOSURE:g}; it must run from 0 to 1"
    what = "grasp carries an object" if category.lifts else "stroke runs"
    paths = [path for track in tracks for path in category.cut(track)]
    return paths or f"no {what} {100 * MIN_CARRY_M:g} cm or more"
