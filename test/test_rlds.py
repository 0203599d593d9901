import numpy as np
import pytest
from tfrecord import TFRecordWriter

from ragu_core.demos.formats.rlds import rlds_recordings
from ragu_core.errors import InputError


@pytest.fixture
def shard(tmp_path):
    """Two episodes, whose poses are all 1 and all 2."""
    writer = TFRecordWriter(str(file := tmp_path / "droid.tfrecord"))
    for value in (1.0, 2.0):
        example = {
            "steps/observation/cartesian_position": ([value] * 12, "float"),
            "steps/observation/gripper_position": ([0.0, 1.0], "float"),
            "steps/language_instruction": ([b"put it down"] * 2, "byte"),
            "episode_metadata/file_path": (b"lab/success/trajectory.h5", "byte"),
        }
        writer.write(example)
    writer.close()
    return file


def flip_a_bit(file, at):
    data = bytearray(file.read_bytes())
    data[at] ^= 1
    file.write_bytes(data)


def test_an_episode_with_a_damaged_pose_is_skipped_and_the_others_kept(shard):
    flip_a_bit(shard, shard.read_bytes().index(np.ones(12, "<f4").tobytes()) + 2)
    damaged, whole = (each.read()[0] for each in rlds_recordings([shard]))
    assert "droid.tfrecord is damaged" in damaged.problem
    assert (whole.problem, whole.opening.tolist()) == ("", [1, 0])


@pytest.mark.parametrize("at", [0, 9], ids=["length", "its checksum"])
def test_a_shard_with_a_damaged_frame_is_refused(shard, at):
    flip_a_bit(shard, at)
    with pytest.raises(InputError, match="cut short or damaged"):
        list(rlds_recordings([shard]))
