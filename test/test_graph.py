import json
import os
import re
import signal
import subprocess
import sys
from dataclasses import replace

import imageio.v3 as imageio
import numpy as np
import psutil
import pytest
from conftest import RAGU
from live_graph import START_S, ragu_up, watching
from test_control import assert_within_limits

from ragu_core.robot.kinematics import Kinematics
from ragu_nodes import messages, topics
from ragu_nodes.graph import node_names
from ragu_sim.configuration import configure
from ragu_tools.processes import node_processes

pytestmark = pytest.mark.live


def say(text):
    said = subprocess.run(
        [*RAGU, "say", text, "--json"], capture_output=True, text=True, check=False
    )
    return json.loads(said.stdout)


def test_the_whole_graph_puts_the_banana_in_the_bowl_within_the_limits(franka, tmp_path):
    with watching(franka) as watcher, ragu_up(tmp_path, "franka", "--episodes", 2) as up:
        watcher.until_moving()
        assert len(up.children()) == 6
        watcher.until(lambda: not watcher.seen[topics.EPISODE][-1].active, 40)
        assert_within_limits(franka, watcher.commands())
        watcher.until(lambda: up.poll() is not None, 60)
    report = json.loads((tmp_path / "out").read_text())
    assert (up.returncode, report["episodes"]) == (0, 2)
    assert report["successes"] == 2
    assert report["tick_hz"] == pytest.approx(10, rel=0.05)
    assert report["missed_ticks"] <= 0.05 * report["ticks"]


def test_feedback_stop_resume_and_ctrl_c(franka, tmp_path):
    kinematics = Kinematics(franka)

    def correction_m():
        watcher.wait(0.5)
        chunk = messages.to_chunk(franka, watcher.seen[topics.CORRECTED_CHUNK][-1])
        row = chunk.nominal[-1]
        return kinematics.tool_position(row + chunk.residual[-1]) - kinematics.tool_position(row)

    with watching(franka) as watcher, ragu_up(tmp_path, "franka", "--method", "ik-rule") as up:
        watcher.until_moving()
        assert not watcher.residual().any()
        assert [watcher.say("too left").kind for _ in range(3)] == ["correct", "refuse", "refuse"]
        assert correction_m() == pytest.approx([0, 0.02, 0], abs=0.003)
        assert [say("too low")["kind"] for _ in range(2)] == ["correct", "correct"]
        assert watcher.say("up nan cm").kind == watcher.say("up " * 300_000).kind == "refuse"
        assert watcher.say("good").kind == "good"
        assert correction_m() == pytest.approx([0, 0.02, 0.04], abs=0.005)

        assert watcher.say("no no, stop it").kind == "stop"
        watcher.assert_still(settle_s=0.7)
        assert watcher.say("resume").kind == "resume"
        watcher.until_moving(timeout_s=5)

        second = subprocess.run(
            [*RAGU, "up", "franka"], capture_output=True, text=True, timeout=60, check=False
        )
        assert "another ragu graph" in second.stderr

        children = up.children(recursive=True)
        os.killpg(up.pid, signal.SIGINT)
        assert up.wait(20) == 0
        assert not any(child.is_running() for child in children)
    assert not re.search("Traceback|leaked", (tmp_path / "err").read_text())


def test_control_hears_stop_through_a_flood_with_the_residual_node_frozen(franka, tmp_path):
    text = topics.FEEDBACK_TEXT.message
    with watching(franka) as watcher, ragu_up(tmp_path, "franka", "--method", "base") as up:
        watcher.until_moving()
        watcher.until(lambda: watcher.feedback.get_subscription_count() == 2)
        residual = next(child for child in up.children() if "residual" in child.cmdline())
        residual.suspend()
        for count in range(3001):
            if count == 1500:
                said_ns = watcher.client.node.get_clock().now().nanoseconds
            watcher.feedback.publish(text(data="whoa" if count == 1500 else f"up 1.{count} mm"))
        watcher.until(lambda: watcher.episode.stopped)
        watcher.assert_still(settle_s=0.5)
        assert not watcher.episode.fault
        stamps_ns = [messages.stamp_of(m.header) for m in watcher.seen[topics.COMMAND]]
        # Control logs the stop as it latches, so every later command brakes.
        logged = re.search(r"\[(\d+)\.(\d{9})\].*'whoa': stop", (tmp_path / "err").read_text())
        heard_ns = int("".join(logged.groups()))
        assert sum(said_ns < stamp_ns <= heard_ns for stamp_ns in stamps_ns) <= 2
        assert "only the word 'resume'" in watcher.say("keep going").meaning

        residual.resume()
        watcher.until(
            lambda: any("in a second" in r.meaning for r in watcher.seen[topics.FEEDBACK_REPLY])
        )
        arm = watcher.commands(-1)[0, :7]
        assert watcher.say("let go").kind == "open"
        watcher.until(lambda: len(watcher.seen[topics.COMMAND]) == len(stamps_ns) + 2)
        np.testing.assert_allclose(watcher.commands(-1)[0], [*arm, 1], atol=1e-9)
        assert watcher.episode.stopped


def test_nodes_start_in_any_order_and_control_holds_when_one_fails(franka):
    # A frozen simulator, unlike an arm, falls behind its commands, which would latch a stop.
    settings = configure({"control.max_tracking_error_rad": 1.0}, method="base")
    with watching(franka) as watcher, node_processes(settings) as processes:
        for name in reversed(node_names(settings)):
            processes.start_node(name)
            watcher.wait(1.5)
        watcher.until_moving()

        for name, cause, settle_s in (("policy", "chunk", 2.2), ("driver", "joint state", 1.0)):
            processes.by_name[name].send_signal(signal.SIGSTOP)
            watcher.assert_still(settle_s)
            assert any(cause in problem for problem in watcher.problems())
            processes.by_name[name].send_signal(signal.SIGCONT)
            watcher.until_moving(timeout_s=5)

        forged = topics.CORRECTED_CHUNK.publisher(watcher.client.node)
        watcher.until(lambda: forged.get_subscription_count() == 3)
        message = watcher.seen[topics.CORRECTED_CHUNK][-1]
        message.nominal[40] = float("nan")
        forged.publish(message)
        watcher.until(lambda: any("not finite" in problem for problem in watcher.problems()))
        assert_within_limits(franka, watcher.commands())


@pytest.mark.extra
def test_an_object_that_is_not_found_leaves_the_arm_still_if_so_set(franka, tmp_path):
    still = ("--set", "perception.if_not_found=wait")
    with (
        watching(franka) as watcher,
        ragu_up(tmp_path, "franka", "--task", "put the banana in the cup", *still) as up,
    ):
        watcher.until(lambda: any("no cup found" in p for p in watcher.problems()), START_S)
        watcher.until(lambda: watcher.episode.outcome == "not-found")
        assert "no cup found" in watcher.episode.cause
        assert not watcher.seen[topics.COMMAND]
        children = up.children()
        up.kill()
        assert not psutil.wait_procs(children, timeout=15)[1]
    assert (tmp_path / "err").read_text().count("no cup found") == 1


@pytest.mark.extra
def test_aloha_runs_in_the_same_graph_and_keeps_a_correction_for_the_next_episode(aloha, tmp_path):
    with watching(aloha) as watcher, ragu_up(tmp_path, "aloha", "--episodes", 2) as up:
        watcher.until_moving()
        assert watcher.say("right arm up 3 mm").arm == "right"
        assert watcher.say("keep").kind == "keep"
        first = watcher.seen[topics.CORRECTED_CHUNK][-1].episode
        watcher.until(lambda: watcher.seen[topics.CORRECTED_CHUNK][-1].episode != first, 30)
        assert np.abs(watcher.residual()[7:]).max() > 0.002
        assert not watcher.residual()[:7].any()
        watcher.until(lambda: up.poll() is not None, 30)
    assert json.loads((tmp_path / "out").read_text())["successes"] == 2


def test_a_node_refuses_a_misspelt_parameter():
    command = [
        sys.executable,
        "-m",
        "ragu_tools.node_main",
        "control",
        "--ros-args",
        "-p",
        "control.blend:=1.0",
    ]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "did you mean 'control.blend_s'" in result.stderr


def test_the_demo_prints_both_outcomes_and_saves_a_video(tmp_path):
    command = [*RAGU, "demo", "-o", tmp_path / "demo.mp4"]
    headless = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    printed = subprocess.run(
        command, capture_output=True, text=True, check=True, env=headless
    ).stdout
    assert "Policy alone: failure" in printed
    assert "Policy + RAGu: success" in printed
    frames = imageio.imread(tmp_path / "demo.mp4")[::5].astype(np.int16)
    left, right = np.split(frames[..., 1] - frames[..., 0] > 100, 2, axis=-1)
    assert right.any() and not left.any()


def test_chunks_match_joints_by_name(aloha):
    rows = np.random.default_rng(0).random((3, 14))
    chunk = messages.Chunk(5, np.array([5, 6, 7]), rows, 2 * rows, paused_until_ns=9)
    backwards = replace(chunk, nominal=rows[:, ::-1], residual=2 * rows[:, ::-1])
    message = messages.from_chunk(aloha, 1, backwards)
    message.joint_names = aloha.joint_names[::-1]
    np.testing.assert_equal(vars(messages.to_chunk(aloha, message)), vars(chunk))
