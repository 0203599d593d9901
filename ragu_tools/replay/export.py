"""A recorded run as a LeRobot data set: one frame for each command, with the corrections in it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ragu_core.control.chunk import Chunk
from ragu_core.errors import InputError
from ragu_core.files import replacing
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.actions.space import ActionSpace
from ragu_core.policies.interface import Observation
from ragu_core.robot.description import Robot, load_robot
from ragu_nodes import messages, topics
from ragu_runtime.events import Reading
from ragu_tools.replay.bag import Bag, RecordedRun, open_bag
from ragu_tools.replay.inputs import Index, Inputs
from ragu_tools.replay.sensors import Sensors
from ragu_tools.replay.steps import Step, in_order

_JOINTS, _CHUNKS = topics.JOINT_STATES.name, topics.CORRECTED_CHUNK.name
_SUCCESS = "is_episode_successful"


@dataclass
class _Stretch:
    """Ticks that followed chunks with no break: one episode of the data set."""

    task: str
    seed: int
    ticks: list[tuple[Step, int, str]] = field(default_factory=list)
    """Each with its chunk's checksum, and the words heard since the tick before."""
    interrupted: bool = False


def export(path: Path, output: Path, space: ActionSpace | None = None) -> tuple[int, int]:
    """States and actions are written in `space`, or as joint vectors. Returns the numbers of
    episodes and of frames."""
    if output.exists():
        raise InputError(f"{output} exists already; export to a new folder")
    with open_bag(path) as bag, replacing(output) as scratch, _quietly():
        if not (run := bag.run()):
            raise InputError(f"{path} was not recorded by ragu, so it holds no commands")
        robot, data, episodes, frames = load_robot(run.settings.robot), None, 0, 0
        scratch.unlink()
        codec = ActionCodec(space or ActionSpace(), robot, 1 / robot.period_s)
        for frame in _in_space(_frames(bag, run, robot), codec):
            if frame:
                data = _create(scratch, codec, frame) if data is None else data
                data.add_frame(frame)
                frames += 1
            elif data is not None and data.has_pending_frames():
                data.save_episode(parallel_encoding=False)
                episodes += 1
        if data is None:
            raise InputError(f"the arm never moved in {path}")
        data.finalize()
    return episodes, frames


def _frames(bag: Bag, run: RecordedRun, robot: Robot) -> Iterator[dict[str, Any] | None]:
    """None ends an episode. A stop ends one too, since the frames must be evenly spaced."""
    sensors = Sensors(bag, robot, run.settings, ())
    index, steps = Index(sensors), list(in_order(run.steps))
    cameras = [topic for topic in index.stamps if topic.endswith("/image")]

    def seen(step: Step) -> list[tuple[str, int]]:
        return [(topic, index.at(topic, step.now_ns) or 0) for topic in (_JOINTS, *cameras)]

    stretches = _stretches(steps)
    uses = (use for each in stretches for step, *_ in each.ticks for use in seen(step))
    inputs = Inputs(sensors, index, uses)
    chunks = _decoded(bag, _CHUNKS)
    failed = {each.seed for each in _decoded(bag, topics.SIM_OUTCOME.name) if not each.success}
    names = [f"observation.images.{topics.camera_of(topic)}" for topic in cameras]
    playing: Chunk | None = None
    playing_key = 0
    for stretch in stretches:
        for step, key, words in stretch.ticks:
            if key != playing_key:
                found = next((m for m in chunks if messages.checksum(m) == key), None)
                if not found:
                    raise InputError(f"{bag.path} lacks a chunk that the arm followed")
                playing, playing_key = messages.to_chunk(robot, found), key
            assert playing
            readings = [inputs.take(*use) for use in seen(step)]
            joints, *pictures = (each.value for each in readings if isinstance(each, Reading))
            correction = playing.residual_at(step.now_ns + robot.period_ns)
            yield {
                "task": stretch.task,
                "feedback": words,
                "observation.state": joints,
                "action": np.asarray(step.values, float),
                "correction": correction.astype(np.float32),
                _SUCCESS: np.array([not (stretch.interrupted or stretch.seed in failed)]),
                **dict(zip(names, pictures, strict=True)),
            }
        yield None


def _in_space(
    frames: Iterator[dict[str, Any] | None], codec: ActionCodec
) -> Iterator[dict[str, Any] | None]:
    """The same frames, with their joint vectors written as the codec's states and actions."""
    previous = None
    for frame in frames:
        if frame:
            joints, command = frame["observation.state"], frame["action"]
            action = codec.action(command, joints if previous is None else previous, joints)
            state = codec.state(Observation(0, joints, {}, ""))
            frame["observation.state"] = state.astype(np.float32)
            frame["action"], previous = action.astype(np.float32), command
        else:
            previous = None
        yield frame


def _decoded(bag: Bag, topic: str) -> Iterator[Any]:
    return (bag.decoded(topic, data) for _, _, data in bag.serialized([topic]))


def _stretches(steps: list[Step]) -> list[_Stretch]:
    stretches, key, words = [_Stretch("", 0)], 0, list[str]()
    for step in steps:
        current = stretches[-1]
        if step.call == "hear" and step.text:
            words.append(step.text)
        elif step.node != "control":
            continue
        elif step.call == "chunk":
            key = dict(step.used)[_CHUNKS]
        elif step.call == "tick" and key and step.values is not None:
            current.ticks.append((step, key, "; ".join(words)))
            words = []
        elif step.call in ("start", "resume") or (key and step.values is None):
            current.interrupted = step.call not in ("start", "done")
            source = (
                (step.text, step.seed) if step.call == "start" else (current.task, current.seed)
            )
            stretches.append(_Stretch(*source))
            key, words = 0, []  # words that no frame followed belong to no later episode
    return [each for each in stretches if each.ticks]


@contextmanager
def _quietly() -> Iterator[None]:
    """LeRobot and its encoder print pages on success, some of it from C. Failures still raise."""
    sys.stderr.flush()
    original = os.dup(2)
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original, 2)
            os.close(original)


def _create(folder: Path, codec: ActionCodec, frame: dict[str, Any]) -> Any:
    from lerobot.configs.video import RGBEncoderConfig
    from lerobot.datasets.lerobot_dataset import LeRobotDataset

    robot = codec.robot
    names = {
        "observation.state": codec.space.state.names or robot.joint_names,
        "action": codec.space.action.names or robot.joint_names,
        "correction": robot.joint_names,
    }
    features: dict[str, Any] = {
        key: {"dtype": "float32", "shape": (len(each),), "names": list(each)}
        for key, each in names.items()
    }
    features["feedback"] = {"dtype": "string", "shape": (1,), "names": None}
    features[_SUCCESS] = {"dtype": "bool", "shape": (1,), "names": None}
    for key, value in frame.items():
        if key.startswith("observation.images."):
            axes = ["height", "width", "channels"]
            features[key] = {"dtype": "video", "shape": value.shape, "names": axes}
    fps = round(1 / robot.period_s)
    # The usual AV1 encoder takes the highest real-time priority, above a robot's own controller.
    video = RGBEncoderConfig(vcodec="h264", crf=20)
    return LeRobotDataset.create(
        "local/ragu", fps, features, folder, robot.name, video_backend="pyav", rgb_encoder=video
    )
