"""Writing a bag of two 640x480 cameras at 30 Hz."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ragu_nodes.recording.bag_writer import BagWriter
from ragu_tools.bench.timing import SIZES, Benchmark, within

_FRAMES_A_COMMIT, _FRAME_NS = 30, 16_666_667


def _record(frames: list[bytes], commits: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        writer = BagWriter(Path(folder))
        writer.declare("/frames", "bench/msg/Frame", "uint8[] data")
        for number in range(commits * _FRAMES_A_COMMIT):
            writer.add("/frames", number * _FRAME_NS, frames[number % len(frames)])
            if (number + 1) % _FRAMES_A_COMMIT == 0:
                writer.commit()
        writer.close()


def run() -> Iterator[Benchmark]:
    # A gradient with a camera's noise, which hardly compresses.
    noise = np.random.default_rng(0).normal(0, 2, (7, 480, 640 * 3))
    frames = [frame.astype(np.uint8).tobytes() for frame in noise + np.linspace(20, 230, 640 * 3)]
    for ending, times in SIZES:
        yield within(f"record{ending}", partial(_record, frames, times), "real time", 500.0 * times)
