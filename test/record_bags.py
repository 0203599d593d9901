"""Records test/bags again: `python test/record_bags.py`. Do so after a change that is meant to
alter the commands. Each bag is a short live run, cut down to what its steps used."""

import shutil
import signal
import tempfile
from pathlib import Path

from conftest import ROOT
from live_graph import ragu_up, watching
from mcap.writer import CompressionType
from rclpy.serialization import deserialize_message, serialize_message

from ragu_core.robot.description import load_robot
from ragu_nodes import messages, topics
from ragu_nodes.recording.bag_writer import BagWriter
from ragu_tools.replay.bag import open_bag

RUNS = {
    "franka": ("too left", "--set", "perception.follow_objects=false"),
    "aloha": ("right arm too high",),
}


def record(robot, bag, words, *arguments):
    """About three seconds of motion, with one correction in it."""
    with (
        watching(load_robot(robot)) as watcher,
        ragu_up(bag.parent, robot, "--record", bag, *arguments) as up,
    ):
        watcher.until_moving()
        watcher.wait(1)
        assert watcher.say(words).kind == "correct"
        watcher.wait(1.5)
        up.send_signal(signal.SIGINT)
        assert up.wait(30) == 0


def trim(source, target):
    writer = BagWriter(target, CompressionType.ZSTD)
    with open_bag(source) as bag:
        steps = bag.run().steps
        first_ns = min(step.now_ns for step in steps if step.call == "start") - 300_000_000
        used = {use for step in steps if step.node != "control" for use in step.used}
        for connection in bag.connections:
            writer.declare(connection.topic, connection.msgtype, connection.msgdef.data)
        for topic, logged_ns, data in bag.serialized(bag.types):
            if topics.camera_of(topic):
                kept = (topic, messages.stamp_in(data)) in used
            else:
                kept = logged_ns > first_ns or topic == topics.RUN.name
            if kept and topic != topics.DIAGNOSTICS.name:
                writer.add(topic, logged_ns, _without_paths(bag, topic, data))
    writer.close()


def _without_paths(bag, topic, data):
    if topic != topics.RUN.name:
        return data
    run = deserialize_message(bytes(data), topics.RUN.message)
    run.settings = run.settings.replace(str(bag.path), "bag")
    return serialize_message(run)


if __name__ == "__main__":
    for name, run in RUNS.items():
        with tempfile.TemporaryDirectory() as folder:
            record(name, Path(folder, "bag"), *run)
            shutil.rmtree(ROOT / "test" / "bags" / name, ignore_errors=True)
            trim(Path(folder, "bag"), ROOT / "test" / "bags" / name)
