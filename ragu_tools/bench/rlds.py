"""Reading a shard of DROID's RLDS, beside the `tfrecord` package, which checks no CRC."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from tfrecord import TFRecordWriter
from tfrecord.reader import tfrecord_loader

from ragu_core.arrays import Floats
from ragu_core.demos.formats.rlds import rlds_recordings
from ragu_core.demos.recording import droid_tracks
from ragu_tools.bench.timing import Benchmark, peak_mb, race

# As in DROID: three cameras of 320x180 JPEGs, which make an episode about 18 MB.
_EPISODES, _STEPS, _JPEG_BYTES = 10, 300, 20_000
_CAMERAS = ("exterior_image_1_left", "exterior_image_2_left", "wrist_image_left")
_POSE, _GRIPPER = "steps/observation/cartesian_position", "steps/observation/gripper_position"
_INSTRUCTION = "steps/language_instruction"
_WANTED = "put the cup in the bowl"


def _write_shard(file: Path, wanted_every: int) -> None:
    rng, writer = np.random.default_rng(0), TFRecordWriter(str(file))
    images = [rng.bytes(_JPEG_BYTES) for _ in range(_STEPS)]
    for episode in range(_EPISODES):
        instruction = "fold the towel" if episode % wanted_every else _WANTED
        example = {
            _POSE: (rng.random(6 * _STEPS).tolist(), "float"),
            _GRIPPER: (rng.random(_STEPS).tolist(), "float"),
            _INSTRUCTION: ([instruction.encode()] * _STEPS, "byte"),
            "episode_metadata/file_path": (b"lab/success/trajectory.h5", "byte"),
            **{f"steps/observation/{camera}": (images, "byte") for camera in _CAMERAS},
        }
        writer.write(example)
    writer.close()


def _ours(file: Path) -> list[Floats]:
    wanted = (each for each in rlds_recordings([file]) if each.instruction == _WANTED)
    return [each.read()[0].fingertips_m for each in wanted]


def _package(file: Path) -> list[Floats]:
    features, paths = {_POSE: "float", _GRIPPER: "float", _INSTRUCTION: "byte"}, []
    for example in tfrecord_loader(str(file), None, features):
        if example[_INSTRUCTION][0].decode() == _WANTED:
            flange = example[_POSE].reshape(-1, 6).astype(float)
            paths.append(droid_tracks(flange, example[_GRIPPER], True)[0].fingertips_m)
    return paths


def run() -> Iterator[Benchmark]:
    for name, wanted_every in (("rlds", 1), ("rlds-one-in-ten", 10)):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "droid.tfrecord")
            _write_shard(file, wanted_every)
            ours, package = partial(_ours, file), partial(_package, file)
            ours_ms, package_ms = race(ours, package)
            difference = float(np.abs(np.subtract(ours(), package())).max())
            yield Benchmark(
                name, ours_ms, "tfrecord", package_ms, difference, ours_mb=peak_mb(ours)
            )
