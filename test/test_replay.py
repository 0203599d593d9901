import csv
import json
import os
import shutil

import numpy as np
import pytest
from conftest import ROOT
from live_graph import watching
from record_bags import record
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from rosgraph_msgs.msg import Clock
from test_control import assert_within_limits

from ragu_nodes import messages, topics
from ragu_nodes.graph import node_names
from ragu_nodes.topics import Topic
from ragu_sim.configuration import configure
from ragu_tools.processes import node_processes
from ragu_tools.replay.bag import open_bag
from ragu_tools.replay.replaying import replay
from ragu_tools.testing import assert_replays

BAGS = ROOT / "test" / "bags"
RENAMED = {
    "/joint_states": "/arm/states",
    "/ragu/cameras/external/image": "/zed/left",
    "/ragu/cameras/wrist/image": "/hand/rgb",
    "/feedback": "/operator",
}
MAP = ("--topic=joints=/arm/states", "--topic=external=/zed/left", "--topic=wrist=/hand/rgb")


@pytest.mark.parametrize("robot", ["franka", "aloha"])
def test_a_committed_bag_still_gives_its_commands(robot):
    """If the change was meant, run test/record_bags.py."""
    assert_replays(BAGS / robot)


@pytest.mark.live
def test_a_live_run_replays_and_exports_with_its_correction(ragu, capsys, tmp_path):
    from lerobot.datasets.lerobot_dataset import LeRobotDataset

    record("aloha", tmp_path / "bag", "right arm up 1 cm")
    capsys.readouterr()
    replayed = json.loads(ragu("replay", tmp_path / "bag", "--json").stdout)
    assert replayed["commands"] > 100
    assert replayed["max_command_error_rad"] < 1e-5
    assert "exists already" in ragu("up", "aloha", "--record", tmp_path / "bag").stderr

    exported = json.loads(ragu("export", tmp_path / "bag", "-o", tmp_path / "set", "--json").stdout)
    assert os.sched_getscheduler(0) != os.SCHED_FIFO
    data = LeRobotDataset("local/ragu", tmp_path / "set", video_backend="pyav")
    assert len(data) == exported["frames"] > 100
    said = [at for at, words in enumerate(data.hf_dataset["feedback"]) if words]
    assert data[said[0]]["feedback"] == "right arm up 1 cm"
    assert not data[said[0] - 1]["correction"].any()
    assert data[len(data) - 1]["correction"][7:].abs().max() > 0.005
    assert data[0]["observation.images.right_wrist"].shape[0] == 3


def test_a_changed_setting_diverges_where_it_first_matters(ragu, tmp_path):
    bag, table = BAGS / "aloha", tmp_path / "commands.csv"
    changed = ("--set", "feedback.ramp_s=1.0", "-o", table, "--plot", tmp_path / "a.png")
    report = json.loads(ragu("replay", bag, "--json", *changed).stdout)
    with open_bag(bag) as opened:
        spoken_ns = next(step.now_ns for step in opened.run().steps if step.call == "hear")
    first = list(csv.DictReader(table.open()))[report["first_divergence"]["tick"]]
    assert 0 < int(first["stamp_ns"]) - spoken_ns < 300_000_000
    assert report["first_divergence"]["joint"].startswith("vx300s_right")
    assert report["notes"][0] == "feedback.ramp_s was 0.3, and is 1.0"
    with pytest.raises(AssertionError, match="is off by"):
        assert_replays(
            bag, {"policy.checkpoint": "bundled:aloha-insertion", "feedback.checkpoint": ""}
        )


def test_a_setting_that_changes_the_timing_is_replayed_on_a_new_schedule():
    result = replay(BAGS / "aloha", {"policy.replan_s": 0.2})
    assert result.commanded > 100
    assert 1e-5 < result.max_error_rad < 0.5


def foreign_bag(folder, storage):
    types = get_typestore(Stores.LATEST)
    with (
        open_bag(BAGS / "franka") as ours,
        Writer(folder, version=9, storage_plugin=storage) as theirs,
    ):
        made = {
            t: theirs.add_connection(new, ours.types[t], typestore=types)
            for t, new in RENAMED.items()
        }
        for topic, logged_ns, data in ours.serialized(RENAMED):
            theirs.write(made[topic], logged_ns, data)
    return folder


@pytest.mark.parametrize("storage", list(StoragePlugin))
def test_another_tools_bag_shows_what_would_have_been_commanded(ragu, franka, tmp_path, storage):
    bag = foreign_bag(tmp_path / "bag", storage)

    def commands(*more):
        done = ragu("replay", bag, "--method=base", *MAP, *more, "-o", tmp_path / "c.csv")
        assert done.returncode == 0, done
        return np.loadtxt(tmp_path / "c.csv", delimiter=",", skiprows=1)[:, 1:9]

    plain, corrected = commands(), commands("--topic=feedback=/operator")
    assert np.ptp(plain[:, :7], axis=0).max() > 0.05
    assert np.array_equal(plain[:8], corrected[:8])
    assert not np.allclose(plain[-1], corrected[-1])
    for arguments, cause in (
        ((), "--topic joints=TOPIC"),
        (MAP[:2], "--topic wrist=TOPIC"),
        (("--topic=wrist=/hand/rbg",), "did you mean '/hand/rgb'"),
        (("--topic=wrist=/arm/states",), "needs the type Image"),
    ):
        refused = ragu("replay", bag, "--method=base", *arguments)
        assert (refused.returncode, cause in refused.stderr) == (2, True), refused


def test_what_is_not_a_bag_is_refused(ragu, tmp_path):
    cut = shutil.copytree(BAGS / "aloha", tmp_path / "cut")
    (cut / "part_0.mcap").write_bytes((cut / "part_0.mcap").read_bytes()[:5000])
    (tmp_path / "empty").mkdir()
    for path, cause in ((tmp_path / "empty", "is not a bag"), (cut, "cannot read")):
        refused = ragu("replay", path)
        assert (refused.returncode, cause in refused.stderr) == (2, True)


@pytest.mark.live
def test_the_live_nodes_follow_a_played_bag(franka):
    settings = configure({"use_sim_time": True, "feedback.checkpoint": ""}, method="base")
    assert "driver" not in node_names(settings)
    played = [topics.JOINT_STATES, topics.image("external"), topics.image("wrist")]
    with (
        watching(franka) as watcher,
        node_processes(settings) as processes,
        open_bag(BAGS / "franka") as bag,
    ):
        outlets = {topic.name: topic.publisher(watcher.client.node) for topic in played}
        clock = Topic("/clock", Clock).publisher(watcher.client.node)
        for name in node_names(settings):
            processes.start_node(name)
        watcher.until_up(node_names(settings))
        watcher.until(lambda: all(o.get_subscription_count() for o in outlets.values()))
        watcher.until(lambda: clock.get_subscription_count() == len(node_names(settings)))
        recorded = list(bag.serialized(outlets))
        for topic, logged_ns, data in recorded:
            clock.publish(Clock(clock=messages.header(logged_ns).stamp))
            outlets[topic].publish(bytes(data))
            watcher.wait(0.02)
            if not watcher.episode.active:
                watcher.call("start")
        stamps_ns = [messages.stamp_of(m.header) for m in watcher.seen[topics.COMMAND]]
    assert len(stamps_ns) > 10
    assert recorded[0][1] <= min(stamps_ns) < max(stamps_ns) <= recorded[-1][1]
    assert np.ptp(watcher.commands()[:, :7], axis=0).max() > 0.05
    assert_within_limits(franka, watcher.commands())
