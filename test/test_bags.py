import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from mcap.reader import NonSeekingReader, SeekingReader
from mcap.writer import CompressionType, Writer
from rosbags.rosbag2 import Reader

from ragu_core.bag import BagReader
from ragu_core.errors import InputError
from ragu_nodes.recording.background import COMMIT_S
from ragu_nodes.recording.bag_writer import BagWriter

BAGS = Path(__file__).parent / "bags"
SECOND_NS = 10**9

# Commits three times, adds more than a chunk holds, and is killed with no chance to tidy up.
KILLED = """
import os, signal, sys
from pathlib import Path
from ragu_nodes.recording.bag_writer import BagWriter
bag = BagWriter(Path(sys.argv[1]))
bag.declare("/a", "std_msgs/msg/String", "string data")
for at in range(4):
    bag.commit()
    bag.add("/a", at * 200 * 10**9, b"small")
bag.add("/a", 601 * 10**9, os.urandom(2**21))
bag.add("/a", 602 * 10**9, b"never written")
os.kill(os.getpid(), signal.SIGKILL)
"""

RECORDING = """
import sys, time
from pathlib import Path
from ragu_nodes.recording.background import BackgroundWriter
from ragu_nodes.recording.bag_writer import BagWriter
bag = BagWriter(Path(sys.argv[1]))
bag.declare("/a", "std_msgs/msg/String", "string data")
writer = BackgroundWriter(bag)
for at in range(100):
    writer.add("/a", at, b"word")
time.sleep(60)
"""


def write(folder, count, step_ns=1):
    """One message a commit, on three topics in turn. The bag is left open."""
    writer = BagWriter(folder)
    for at in range(count):
        writer.declare(f"/t{at % 3}", "std_msgs/msg/String", "string data")
        writer.add(f"/t{at % 3}", at * step_ns, b"%d" % at)
        writer.commit()
    return writer


def read(path):
    with BagReader(path) as bag:
        return [bytes(data) for _, _, data in bag.serialized(bag.types)]


def numbers(count):
    return [b"%d" % at for at in range(count)]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_closed_bag_is_a_standard_one_split_by_time(tmp_path, caplog):
    write(tmp_path, 11, step_ns=40 * SECOND_NS).close()
    files = sorted(tmp_path.glob("*.mcap"))
    assert [file.name for file in files] == ["part_0.mcap", "part_1.mcap", "part_2.mcap"]
    for reader in (SeekingReader, NonSeekingReader):
        found = []
        for file in files:
            with file.open("rb") as opened:
                found += [
                    each[2].data for each in reader(opened, validate_crcs=True).iter_messages()
                ]
        assert found == numbers(11)
    with Reader(tmp_path) as bag:
        assert (bag.message_count, len([*bag.messages()])) == (11, 11)
    assert (read(tmp_path), caplog.text) == (numbers(11), "")


def test_a_killed_writer_loses_nothing_that_reached_the_disk(tmp_path, caplog, monkeypatch):
    bag, scratch = tmp_path / "bag", tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    killed = subprocess.run([sys.executable, "-c", KILLED, bag], check=False, timeout=60)
    assert killed.returncode == -signal.SIGKILL
    left = contents(bag)
    assert sorted(left) == ["metadata.yaml", "part_0.mcap", "part_1.mcap"]
    assert [len(data) for data in read(bag)] == [5, 5, 5, 5, 2**21]
    assert "part_1.mcap' was cut short" in caplog.text
    assert (contents(bag), contents(scratch)) == (left, {})
    (bag / "metadata.yaml").unlink()
    assert len(read(bag)) == 5


def test_the_recorder_commits_by_itself_within_half_a_second(tmp_path):
    with subprocess.Popen([sys.executable, "-c", RECORDING, tmp_path]) as recorder:
        until, metadata = time.monotonic() + 50, tmp_path / "metadata.yaml"
        while time.monotonic() < until:
            if metadata.exists() and "message_count: 100" in metadata.read_text():
                break
            time.sleep(0.01)
        recorder.kill()
    assert COMMIT_S < 0.5
    assert read(tmp_path) == [b"word"] * 100


@pytest.mark.parametrize("tail", [b"", bytes(300)], ids=["cut", "zeroed"])
def test_a_last_file_cut_anywhere_keeps_every_commit_before_the_cut(tmp_path, tail):
    writer, last, sizes = write(tmp_path, 2, step_ns=200 * SECOND_NS), tmp_path / "part_1.mcap", []
    for at in range(2, 6):
        writer.add(f"/t{at % 2}", 200 * SECOND_NS + at, b"%d" % at)
        writer.commit()
        sizes.append(last.stat().st_size)
    writer.close()
    whole = last.read_bytes()
    for length in [*range(8 if tail else 0, len(whole) - 1, 23), *sizes, len(whole) - 1]:
        last.write_bytes(whole[:length] + tail)
        found = read(tmp_path)
        assert found == numbers(len(found)), length
        assert len(found) >= 2 + sum(size <= length for size in sizes), length


def test_another_recorders_file_with_no_chunks_gives_no_half_message(tmp_path):
    file = tmp_path / "theirs.mcap"
    writer = Writer(str(file), use_chunking=False, compression=CompressionType.NONE)
    writer.start(profile="ros2")
    schema = writer.register_schema("std_msgs/msg/String", "ros2msg", b"string data")
    channel = writer.register_channel("/a", "cdr", schema)
    for at, data in enumerate((b"first", b"second")):
        writer.add_message(channel, at, data, at)
    writer.finish()
    whole = file.read_bytes()
    file.write_bytes(whole[: whole.index(b"second") + 3])
    assert read(file) == [b"first"]


def test_a_bag_with_a_gap_or_with_nothing_left_is_refused(tmp_path):
    write(tmp_path, 4, step_ns=200 * SECOND_NS).close()
    first = tmp_path / "part_0.mcap"
    first.write_bytes(first.read_bytes()[:60])
    with pytest.raises(InputError, match="mcap recover"):
        read(tmp_path)
    with pytest.raises(InputError, match="before its first message"):
        read(first)


@pytest.mark.parametrize("named", ["part_0.mcap", "twin_of_part0.mcap"])
def test_an_old_bag_opens_whichever_twin_its_killed_recorder_left_whole(tmp_path, named):
    old = shutil.copytree(BAGS / "aloha", tmp_path / "old")
    whole, metadata = (old / "part_0.mcap").read_bytes(), old / "metadata.yaml"
    for name in ("part_0.mcap", "twin_of_part0.mcap"):
        (old / name).write_bytes(whole if name == named else whole[: len(whole) // 2])
    metadata.write_text(metadata.read_text().replace("part_0.mcap", named))
    assert read(old) == read(BAGS / "aloha")
