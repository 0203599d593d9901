"""No command loses data, whatever is named as its output and however its writing ends."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading

import pyarrow.parquet as pq
import pytest
from conftest import RAGU, ROOT

from ragu_core.bag import BagReader
from ragu_core.errors import InputError, RaguError
from ragu_core.files import NoRoomError, replacing
from ragu_core.schema import read_yaml
from ragu_nodes.recording.background import BackgroundWriter
from ragu_nodes.recording.bag_writer import BagWriter

DEMO = "x,y,z,gripper\n.3,0,.3,1\n.5,.1,.03,1\n.5,.1,.03,.3\n.4,-.2,.1,.3\n.4,-.2,.1,1\n"
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12345\n"


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def with_files_up_to(size_bytes, *command):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, size_bytes))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(
        [*RAGU, *command], capture_output=True, text=True, preexec_fn=limit, env=environment
    )


@pytest.mark.parametrize(
    "command",
    [
        "pool build demos.csv -o demos.csv",
        "pool build demos.csv -o link.csv",
        "pool build bag --robot aloha -o bag/metadata.yaml",
        "pool build demos.csv --robot arm.yaml -o arm.urdf",
        "pool show pool.png --plot pool.png",
        "replay bag -o bag/part_0.mcap",
        "replay bag/part_0.mcap -o bag/metadata.yaml",
        "replay bag --config run.yaml -o run.yaml",
        "replay bag --config run.yaml --plot pool.png",
        "replay bag --set retrieval.pool=pool.png --plot pool.png",
        "replay bag -o new.png --plot new.png",
        "export bag -o bag/set",
        "train orpa aloha --data demos.csv -o demos.csv",
    ],
)
def test_an_output_that_is_an_input_or_lies_in_one_is_refused(ragu, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "test" / "bags" / "aloha", "bag")
    texts = {"arm.yaml": "urdf: arm.urdf", "run.yaml": "retrieval: {pool: pool.png}"}
    for name in ("demos.csv", "arm.urdf", "pool.png", *texts):
        (tmp_path / name).write_text(texts.get(name, DEMO))
    (tmp_path / "link.csv").symlink_to("demos.csv")
    before = contents(tmp_path)
    result = ragu(*command.split())
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "input" in result.stderr or "two outputs" in result.stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("command", ["pool build demos.csv", "train orpa aloha --data demos.csv"])
def test_a_full_disk_gives_one_line_and_spares_the_old_file(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demos.csv").write_text(DEMO)
    (tmp_path / "old").write_text("precious")
    before = contents(tmp_path)
    result = with_files_up_to(1000, *command.split(), "-o", "old")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "cannot write old: File too large" in result.stderr
    assert contents(tmp_path) == before


def test_a_full_disk_is_named_even_where_a_library_hides_it(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
    try:
        with pytest.raises(NoRoomError, match="too large"), replacing(tmp_path / "set"):
            raise OSError("image file is truncated")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    with pytest.raises(OSError, match="truncated"), replacing(tmp_path / "set"):
        raise OSError("image file is truncated")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_command_leaves_no_scratch_file_behind_for_good(ragu, tmp_path, number):
    os.mkfifo(pipe := tmp_path / "slow.csv")
    (output := tmp_path / "out").mkdir()
    build = subprocess.Popen([*RAGU, "pool", "build", pipe, "-o", output / "p"])
    with pipe.open("w"):  # returns once the command is reading
        assert len([*output.iterdir()]) == 1
        build.send_signal(number)
        build.wait()
    assert len([*output.iterdir()]) == (number == signal.SIGKILL)
    (tmp_path / "demos.csv").write_text(DEMO)
    assert ragu("pool", "build", tmp_path / "demos.csv", "-o", output / "p").returncode == 0
    assert [file.name for file in output.iterdir()] == ["p"]


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("set/meta/info.json", "pool build set -o p"),
        ("set/episode_0.hdf5", "pool build set -o p"),
        ("set/run_0.mcap", "pool build set --robot franka -o p"),
        ("set/demos.csv", "pool build set -o p"),
        ("set/my.pool", "pool show set/my.pool"),
    ],
)
def test_a_git_lfs_pointer_is_named_as_one(ragu, tmp_path, monkeypatch, file, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(POINTER)
    assert f"{file} is a Git LFS pointer" in ragu(*command.split()).stderr


def test_yaml_is_read_as_people_mean_it(tmp_path):
    (file := tmp_path / "a.yaml").write_text("a: [045, -090, 1.5, 12:30, 2027-01-04, '007']")
    assert read_yaml(file) == {"a": [45, -90, 1.5, "12:30", "2027-01-04", "007"]}
    file.write_text("a: 2027-02-30")
    with pytest.raises(InputError, match="2027-02-30 is no date"):
        read_yaml(file)


def test_export_is_quiet_keeps_words_in_their_episode_and_marks_one_that_was_stopped(tmp_path):
    """The recorded run is cut in two by a word, a stop and a new start."""
    program = """
import sys
from ragu_tools.cli import main
from ragu_tools.replay import export
from ragu_tools.replay.steps import Step, in_order

def interrupted(steps):
    steps = [step for step in in_order(steps) if step.call != "hear"]
    at = [at for at, step in enumerate(steps) if step.call == "tick" and step.values is not None][8]
    now_ns = steps[at].now_ns
    steps[at:at] = [
        Step("residual", "hear", now_ns, text="too late"),
        Step("control", "stop", now_ns),
        Step("control", "start", now_ns, text="again", seed=7),
        Step("residual", "hear", now_ns, text="in time"),
    ]
    return steps

export.in_order = interrupted
sys.exit(main(sys.argv[1:]))
"""
    command = ["export", ROOT / "test" / "bags" / "franka", "-o", tmp_path / "set", "--json"]
    done = subprocess.run([sys.executable, "-c", program, *command], capture_output=True, text=True)
    assert (done.returncode, done.stderr, json.loads(done.stdout)["episodes"]) == (0, "", 2)
    rows = pq.read_table(next(tmp_path.glob("set/data/*/*.parquet"))).to_pylist()
    said = [(r["episode_index"], r["frame_index"], r["feedback"]) for r in rows if r["feedback"]]
    assert said == [(1, 0, "in time")]
    assert {(r["episode_index"], r["is_episode_successful"]) for r in rows} == {
        (0, False),
        (1, True),
    }


def test_a_stalled_disk_holds_up_no_message_and_loses_none(tmp_path):
    freed = threading.Event()

    class Stalled(BagWriter):
        def add(self, *entry):
            assert freed.wait(60)
            super().add(*entry)

    (bag := Stalled(tmp_path)).declare("/words", "std_msgs/msg/String", "string data")
    writer = BackgroundWriter(bag)
    for at in range(1000):
        writer.add("/words", at, b"word")
    freed.set()
    writer.close()
    with BagReader(tmp_path) as written:
        assert [at for _, at, _ in written.serialized(["/words"])] == list(range(1000))


def test_a_recording_that_cannot_be_written_says_so(tmp_path):
    (tmp_path / "file").touch()
    (bag := BagWriter(tmp_path / "file" / "bag")).declare("/a", "std_msgs/msg/Empty", "")
    writer = BackgroundWriter(bag)
    writer.add("/a", 0, b"word")
    with pytest.raises(RaguError, match="cannot write to"):
        writer.close()
