"""Faults in a moving hardware graph."""

import itertools
import signal
from dataclasses import replace

import numpy as np
import pytest
from bench_rig import CIRCLING_RAD_S, Circling, on_the_bench, rig_file, served
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from live_graph import START_S
from stopping import assert_stops_by, at_speed, runs_of_commands, until_still
from test_control import assert_within_limits

from ragu_core.robot.description import load_robot
from ragu_core.settings import ControlSettings, PolicySettings
from ragu_nodes import messages, topics
from ragu_tools.replay.bag import open_bag

pytestmark = pytest.mark.live

CAMERAS = {"franka": "wrist", "aloha": "right_wrist"}
TIMEOUTS_S = {
    "state": ControlSettings().state_timeout_s,
    "image": PolicySettings().image_timeout_s,
    "chunk": ControlSettings().chunk_timeout_s,
    "node": ControlSettings().node_timeout_s,
}
CAUSES = {"state": "joint state", "image": "/image", "chunk": "chunk", "node": "ragu/recorder"}
# What control hears of each node, and so which deadline the node's silence runs into.
HEARD_AS = {
    "arm": "state",
    "cameras": "image",
    "policy": "chunk",
    "residual": "chunk",
    "recorder": "node",
}
# For faults that control handles alone, whichever driver then brakes the arm.
on_one_robot = pytest.mark.parametrize("bench", ["franka"], indirect=True)


def start(processes, name):
    processes.start_node(name, "jumping_clock")


@pytest.fixture(scope="module", params=list(CAMERAS))
def bench(request, tmp_path_factory):
    robot, folder = load_robot(request.param), tmp_path_factory.mktemp("bench")
    policy = Circling(robot, CAMERAS[robot.name])
    with served(robot, policy) as address:
        changes = {
            "robot": robot.name,
            "rig": rig_file(folder, *policy.cameras),
            "record": str(folder / "bag"),
            "policy.server": address,
            "policy.actions": "absolute",
            "guidance.enabled": False,
            # The policy plans from the blocked arm, and so its commands never get far from it.
            "control.max_tracking_error_rad": 0.1,
        }
        with on_the_bench([robot.name], changes, start) as rig:
            rig.policy, rig.folder, watcher = policy, folder, rig.watcher
            for topic in (topics.JOINT_STATES, topics.image(*policy.cameras), topics.CHUNK):
                topic.subscribe(watcher.client.node, watcher.seen[topic].append)
            yield rig


@pytest.fixture
def rig(bench):
    """Moving at full speed. Afterwards, every command must have kept the limits."""
    watcher = bench.watcher
    bench.inject("")
    bench.policy.spoil = None
    for name, process in bench.processes.by_name.items():
        if process.poll() is not None:
            watcher.until_gone(name)
            if name == "recorder":
                (bench.folder / "bag").rename(bench.folder / f"bag{process.pid}")
            start(bench.processes, name)
            if name in ("arm", "control"):
                watcher.until(lambda: not bench.armed, START_S)
    watcher.must("done")
    until_still(bench)
    watcher.seen[topics.COMMAND].clear()
    bench.events.clear()
    bench.begin()
    bench.until(lambda: sum(at_speed(bench)[-4:]) == 4)
    yield bench
    bench.assert_sent_within_limits()
    for commands in runs_of_commands(bench):
        assert_within_limits(bench.robot, commands)


def last_heard_ns(rig, what):
    seen = rig.watcher.seen
    if what == "chunk":
        return max(m.observed_ns for m in seen[topics.CORRECTED_CHUNK])
    heard = {
        "state": [m for m in seen[topics.JOINT_STATES][-500:] if m.header.frame_id],
        "image": seen[topics.image(*rig.policy.cameras)],
        "node": [m for m in seen[topics.DIAGNOSTICS] if m.status[0].name == "ragu/recorder"],
    }[what]
    return messages.stamp_of(heard[-1].header)


def assert_stops_for_want_of(rig, what):
    until_still(rig)
    assert_stops_by(rig, last_heard_ns(rig, what) + 1e9 * TIMEOUTS_S[what])
    rig.watcher.until(rig.interruptions)
    assert CAUSES[what] in rig.interruptions()[0]


def assert_rests_near(rig, command):
    """No further on than two ticks' travel, and the braking."""
    until_still(rig)
    columns, rows = next(run for run in reversed(rig.sent()) if run[0][0] == 0)
    braking = CIRCLING_RAD_S**2 / rig.robot.max_acceleration[0]
    assert np.abs(rows[-1] - command[columns]).max() < 2 * CIRCLING_RAD_S * 0.02 + braking


@pytest.mark.parametrize("fate", ["frozen", "killed"])
@pytest.mark.parametrize("name", ["arm", "policy", "control"])
def test_a_node_that_freezes_or_dies_stops_the_arm(rig, name, fate):
    assert_stops_without(rig, name, fate)


@on_one_robot
@pytest.mark.parametrize("fate", ["frozen", "killed"])
@pytest.mark.parametrize("name", ["cameras", "residual", "recorder"])
def test_so_does_any_other_node(rig, name, fate):
    assert_stops_without(rig, name, fate)


def assert_stops_without(rig, name, fate):
    """The next test's arm moves only once this one's node has thawed or been restarted."""
    process = rig.processes.by_name[name]
    process.send_signal(signal.SIGSTOP if fate == "frozen" else signal.SIGKILL)
    try:
        if name == "control":
            rig.watcher.until(lambda: not rig.armed)
            assert_rests_near(rig, rig.watcher.commands()[-1])
        else:
            assert_stops_for_want_of(rig, HEARD_AS[name])
    finally:
        process.send_signal(signal.SIGCONT)
    if (name, fate) == ("arm", "frozen"):
        rig.watcher.until(lambda: not rig.armed)
    if (name, fate) == ("recorder", "killed"):
        with open_bag(rig.folder / "bag") as bag:
            assert len(bag.run().steps) > 100


@pytest.mark.parametrize(
    ("fault", "what"),
    [("no joint states", "state"), ("nan", "state"), ("1e300", "state"), ("no images", "image")],
)
def test_a_sensor_that_stops_or_talks_nonsense_stops_the_arm(rig, fault, what):
    rig.inject(fault)
    assert_stops_for_want_of(rig, what)
    assert rig.armed == (what == "image")


def test_shuffled_joint_names_change_nothing(rig):
    rig.inject("shuffled")
    count = len(rig.watcher.commands())
    rig.until(lambda: at_speed(rig)[count:].sum() * rig.robot.period_s > 0.8)
    assert np.ptp(rig.watcher.commands()[:, 1:5], axis=0).max() < 0.1


@on_one_robot
@pytest.mark.parametrize("value", [np.nan, 1e30])
def test_a_policy_that_talks_nonsense_stops_the_arm(rig, value):
    rig.policy.spoil = value
    assert_stops_for_want_of(rig, "chunk")
    assert np.ptp(rig.watcher.commands()[:, 1]) < 0.1


@on_one_robot
def test_late_reordered_and_spoilt_chunks_are_not_followed(rig):
    """The test takes the residual node's place."""
    watcher, node, robot = rig.watcher, rig.watcher.client.node, rig.robot
    watcher.must("done")
    rig.processes.by_name["residual"].terminate()
    watcher.until(lambda: not node.count_publishers(topics.CORRECTED_CHUNK.name))
    outlet, health = (
        replace(topics.CORRECTED_CHUNK, depth=10).publisher(node),
        topics.DIAGNOSTICS.publisher(node),
    )
    chunks, mode = watcher.seen[topics.CHUNK], ["honest"]

    # Control keeps only the newest chunk, so each kind is sent in a turn of its own.
    turns = itertools.cycle([None, -(10**8) * 9, -(10**10), 10**11])

    def relay():
        health.publish(DiagnosticArray(status=[DiagnosticStatus(name="ragu/residual")]))
        latest, shift_ns = messages.to_chunk(robot, chunks[-1]), next(turns)
        if mode[0] == "nan":
            message = messages.from_chunk(robot, chunks[-1].episode, latest)
            message.nominal[0] = np.nan
            outlet.publish(message)
        elif shift_ns:
            astray = replace(
                latest, observed_ns=followed_ns + shift_ns, nominal=latest.nominal + 0.2
            )
            outlet.publish(messages.from_chunk(robot, chunks[-1].episode, astray))
        elif mode[0] == "honest":
            outlet.publish(chunks[-1])

    followed_ns = 0
    timer = node.create_timer(0.04, relay)
    try:
        rig.begin()
        count, followed_ns = len(watcher.commands()), watcher.episode.since_ns
        rig.until(lambda: at_speed(rig)[count:].sum() * robot.period_s > 0.6)
        mode[0], followed_ns = "late", chunks[-1].observed_ns
        watcher.wait(0.3)
        until_still(rig)
        assert_stops_by(rig, followed_ns + 1e9 * TIMEOUTS_S["chunk"])
        mode[0] = "nan"
        watcher.until(lambda: any("not finite" in problem for problem in watcher.problems()))
        assert np.ptp(watcher.commands()[:, 1:5], axis=0).max() < 0.1
    finally:
        node.destroy_timer(timer)
        node.destroy_publisher(outlet)
        watcher.seen[topics.CORRECTED_CHUNK].clear()


@pytest.mark.parametrize("jump", [signal.SIGUSR1, signal.SIGUSR2])
def test_a_clock_jump_stops_the_arm(rig, jump):
    ours = [process for name, process in rig.processes.by_name.items() if name != "stand-in"]
    for process in ours:
        process.send_signal(jump)
    try:
        rig.watcher.until(lambda: rig.watcher.episode.stopped and not rig.armed)
        until_still(rig)
        jumped = [
            abs(messages.stamp_of(m.header) - last_heard_ns(rig, "state")) > 10**12
            for m in rig.watcher.seen[topics.COMMAND]
        ]
        assert at_speed(rig)[jumped].sum() <= 2
    finally:
        for process in ours:
            process.send_signal(signal.SIGUSR1 + signal.SIGUSR2 - jump)


@pytest.mark.parametrize(
    "topic", [topics.COMMAND, topics.CHUNK, topics.SIM_STATE], ids=lambda t: t.name
)
def test_another_run_on_the_domain_stops_the_arm_and_cannot_move_it(rig, topic):
    watcher, node = rig.watcher, rig.watcher.client.node
    outlet = topic.publisher(node)
    try:
        watcher.until(lambda: watcher.episode.stopped)
        until_still(rig)
        assert watcher.call("resume")
        if topic == topics.COMMAND:
            assert "second publisher" in watcher.call("enable")
            count, told = len(watcher.commands()), len(rig.sent()[-1][1])
            outlet.publish(watcher.seen[topics.COMMAND][0])
            watcher.until(lambda: len(watcher.commands()) > count)
            del watcher.seen[topics.COMMAND][count:]
            assert not np.ptp(rig.sent()[-1][1][told - 1 :], axis=0).any()
    finally:
        node.destroy_publisher(outlet)


@pytest.mark.parametrize(("fault", "cause"), [("blocked", "tracking_error"), ("force", "45 N")])
def test_contact_stops_the_arm_until_a_resume(rig, fault, cause):
    if fault == "force" and rig.robot.name == "aloha":
        pytest.skip("ALOHA reports no force")
    rig.inject(fault)
    rig.watcher.until(lambda: rig.watcher.episode.stopped)
    assert cause in rig.watcher.episode.fault
    rig.inject("")
    until_still(rig)
    assert "resume first" in rig.watcher.call("start")


def test_after_a_reflex_the_plan_is_gone_before_the_arm_recovers(rig):
    watcher = rig.watcher
    if rig.robot.name == "aloha":
        assert watcher.call("disable") is None
        assert "no error recovery" in watcher.call("recover")
        return
    assert "no fault" in watcher.call("recover")
    rig.inject("reflex")
    watcher.until(lambda: watcher.episode.stopped and not rig.armed)
    watcher.until(lambda: "cartesian_reflex" in watcher.call("enable"))
    until_still(rig)
    rig.events.clear()
    assert watcher.call("recover") is None
    rig.enable()
    watcher.wait(0.4)
    assert rig.events["recovery"] == ["error recovery", "hardware active", "controllers active"]
    assert not rig.events["trajectories"]


def test_ctrl_c_leaves_the_arm_at_rest(rig):
    ours = [process for name, process in rig.processes.by_name.items() if name != "stand-in"]
    for process in ours:
        process.send_signal(signal.SIGINT)
    pressed_ns = rig.watcher.client.node.get_clock().now().nanoseconds
    rig.watcher.until(lambda: all(process.poll() is not None for process in ours))
    assert [process.returncode for process in ours] == [0] * len(ours)
    until_still(rig)
    assert_stops_by(rig, pressed_ns)
    runs = rig.sent()
    told = np.concatenate([rows for columns, rows in runs if columns == runs[-1][0]])
    assert np.abs(told[-1] - told[-2]).max() < 0.003
