"""Reading CSV: a row a frame, with x, y, z and gripper, or with a robot's joints by name."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, count, groupby, islice
from pathlib import Path

import numpy as np

from ragu_core.demos.recording import Recording, Track, joint_tracks, state_codec, state_tracks
from ragu_core.errors import InputError, reading
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.actions.space import UNUSED, ActionSpace
from ragu_core.robot.description import Robot

_CARTESIAN = ("x", "y", "z", "gripper")
_TITLE_LINES = 20
_MISSING = ("", "na", "n/a", "#n/a", "null", "none")
_TRUTH = dict.fromkeys(("1", "1.0", "true", "yes", "y", ""), True)
_TRUTH |= dict.fromkeys(("0", "0.0", "false", "no", "n"), False)

Row = tuple[int, dict[str, str]]
"""A line's number, and its cells by column name."""


def csv_recordings(
    files: list[Path], robot: Robot | None, space: ActionSpace | None = None
) -> Iterator[Recording]:
    """The `episode` column gives the numbers; without one, each file is an episode."""
    codec = state_codec(space, robot) if space else None
    names = (space and space.state.names) or (robot.joint_names if robot else _CARTESIAN)
    needed = tuple(name.casefold() for name in names if name != UNUSED)
    unnumbered = count()
    for file in files:
        for _, group in groupby(_rows(file, needed), lambda row: row[1].get("episode")):
            rows = list(group)
            line, first = rows[0]
            number = (
                _number(file, line, first, "episode") if "episode" in first else next(unnumbered)
            )
            if not float(number).is_integer():
                raise InputError(f"{file}, line {line}: episode must be a whole number")
            said = (cells["instruction"] for _, cells in rows if cells.get("instruction"))
            instruction = next(said, first.get("instruction"))
            yield Recording(
                int(number), instruction, partial(_tracks, file, rows, needed, robot, codec)
            )


def _rows(file: Path, needed: tuple[str, ...]) -> Iterator[Row]:
    with reading(file), file.open(encoding="utf-8-sig", newline="") as stream:
        top = list(islice(stream, _TITLE_LINES))
        skipped, delimiter, names = _header(file, top, needed)
        lines = chain(top[skipped:], stream)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        episode = ""
        for cells in reader:
            line, cells = skipped + reader.line_num, [cell.strip() for cell in cells]
            if not any(cells) or cells[0].startswith("#") or _names(cells) == names:
                continue
            if any(cells[len(names) :]):
                raise InputError(
                    f"{file}, line {line}: more cells than columns; quote any cell that holds "
                    f"{delimiter!r}"
                )
            named = dict(zip(names, cells + [""] * len(names), strict=False))
            if "episode" in named:  # merged cells leave it on an episode's first row only
                episode = named["episode"] = named["episode"] or episode
            yield line, named


def _header(file: Path, lines: list[str], needed: tuple[str, ...]) -> tuple[int, str, list[str]]:
    """The number of lines up to and including the header, its delimiter and its names."""
    guesses = [
        (
            at,
            delimiter,
            _names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])),
        )
        for at, line in enumerate(lines, 1)
        for delimiter in ",;\t|"
    ]
    best = max(guesses, key=lambda guess: len({*needed} & {*guess[2]}), default=(0, ",", []))
    if missing := [name for name in needed if name not in best[2]]:
        hint = "; for columns of joints, add --robot" if needed == _CARTESIAN else ""
        raise InputError(f"{file} has no column {missing[0]}{hint}")
    if twice := [name for name in best[2] if name and best[2].count(name) > 1]:
        raise InputError(f"{file} has two columns named {twice[0]}")
    return best


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"^episode[ _]index$", "episode", cell.strip().casefold()) for cell in cells]


def _tracks(
    file: Path,
    rows: list[Row],
    needed: tuple[str, ...],
    robot: Robot | None,
    codec: ActionCodec | None,
) -> list[Track]:
    values = np.array(
        [[_number(file, line, cells, name) for name in needed] for line, cells in rows]
    )
    # The last word counts: some write it on the first row only, and some as the episode goes.
    line, last = next((row for row in reversed(rows) if row[1].get("success")), rows[-1])
    succeeded = _TRUTH.get(last.get("success", "").casefold())
    if succeeded is None:
        raise InputError(
            f"{file}, line {line}: success must be true or false, got {last['success']!r}"
        )
    if codec:
        states = np.zeros((len(values), codec.state_columns.width))
        states[:, codec.state_columns.used] = values
        return state_tracks(codec, states, succeeded)
    if robot:
        joints = [robot.from_positions(robot.joint_names, row) for row in values]
        return joint_tracks(robot, np.array(joints), succeeded, direction_known=True)
    return [Track(values[:, :3], values[:, 3], succeeded, direction_known=False)]


def _number(file: Path, line: int, cells: dict[str, str], name: str) -> float:
    # No position in metres or radians reaches a thousand, so a comma can only mark decimals.
    text = cells[name].replace("\u2212", "-")
    if text.casefold() in _MISSING:
        return np.nan
    try:
        return float(text.replace(",", "" if name == "episode" else "."))
    except ValueError:
        raise InputError(
            f"{file}, line {line}: {name} must be a number, got {text[:40]!r}"
        ) from None
