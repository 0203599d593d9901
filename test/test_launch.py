import os
import shutil
import signal
import subprocess

import pytest
from live_graph import running, watching

from ragu_core.robot.description import load_robot
from ragu_nodes import topics

pytest.importorskip(
    "launch_ros", reason="launch_ros is not among the ROS wheels; use a ROS install"
)
if not shutil.which("ros2"):
    pytest.skip("the ros2 command is not on PATH", allow_module_level=True)


def ros2(*arguments):
    return subprocess.run(
        ["ros2", *arguments], capture_output=True, text=True, timeout=60, check=False
    )


@pytest.mark.parametrize(
    ("name", "words"),
    [("franka", "too low"), ("aloha", "left arm too low"), ("gr1", "left arm too low")],
)
@pytest.mark.live
def test_launch_starts_the_graph_and_both_ways_of_speaking_move_the_arm(tmp_path, name, words):
    command = ("ros2", "launch", "ragu", f"{name}.launch.py", "sim.seed:=1")
    with watching(load_robot(name)) as watcher, running(tmp_path, *command) as launch:
        watcher.until_moving()
        watcher.say("wait")
        ros2("topic", "pub", "--once", "/feedback", "std_msgs/msg/String", f"data: {words}")
        watcher.until(lambda: watcher.residual().any())
        assert "cm up" in ros2("ragu", "say", words).stdout
        watcher.until(
            lambda: [r.kind for r in watcher.seen[topics.FEEDBACK_REPLY]].count("correct") == 2
        )
        children = launch.children(recursive=True)
        os.killpg(launch.pid, signal.SIGINT)
        launch.wait(30)
        assert not any(child.is_running() for child in children)
    assert "Traceback" not in (tmp_path / "out").read_text() + (tmp_path / "err").read_text()


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("guidance.tube:=0.1", "did you mean 'guidance.tube_m'"),
        ("hardware:=true", "set policy.checkpoint"),
    ],
)
def test_launch_refuses_a_bad_argument_before_starting_a_node(argument, cause):
    result = ros2("launch", "ragu", "franka.launch.py", argument)
    assert result.returncode != 0
    assert cause in result.stdout + result.stderr
    assert "process started" not in result.stdout
