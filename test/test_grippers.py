"""A real gripper keeps its load, and its failures are heard of."""

import numpy as np
import pytest
from bench_rig import on_the_bench, rig_file, served

from ragu_core.control.grip import servo_target, should_open
from ragu_core.robot.description import load_robot
from ragu_nodes import topics

OPEN, CLOSED = 1.0, 0.0


class Gripping:
    """A policy that keeps the arm still. With no `opening` it repeats the grippers' readings."""

    cameras, needs_objects, history = (), False, 0

    def __init__(self, robot):
        self._robot, self.opening = robot, OPEN

    def sample(self, observation, rng, guide=None):
        robot = self._robot
        grippers = observation.joints if self.opening is None else self.opening
        rows = round(2.5 / robot.period_s)
        return np.tile(np.where(robot.is_gripper, grippers, robot.home), (rows, 1))


@pytest.fixture(scope="module")
def bench(request, tmp_path_factory):
    robot = load_robot(request.param)
    policy = Gripping(robot)
    with served(robot, policy) as address:
        changes = {
            "robot": robot.name,
            "rig": rig_file(tmp_path_factory.mktemp("bench"), "wrist"),
            "policy.server": address,
            "policy.actions": "absolute",
            "guidance.enabled": False,
        }
        with on_the_bench([robot.name], changes) as rig:
            rig.policy = policy
            yield rig


@pytest.fixture
def rig(bench):
    """Running, with the gripper closed on a load."""
    bench.inject("load")
    bench.policy.opening = OPEN
    bench.begin()
    bench.until(lambda: len(bench.watcher.commands()) and bench.watcher.commands(-1)[0, -1] == OPEN)
    bench.watcher.wait(1)
    order(bench, CLOSED)
    bench.watcher.wait(1)
    bench.events.clear()
    yield bench
    bench.assert_sent_within_limits()


def order(rig, opening, goals=1):
    rig.events["gripper"].clear()
    rig.policy.opening = opening
    rig.until(lambda: rig.events["gripper"].count(opening) == goals)


def restart(rig, name):
    rig.processes.by_name[name].terminate()
    rig.watcher.until(lambda: rig.processes.by_name[name].poll() is not None)
    rig.watcher.until_gone(name)
    rig.processes.start_node(name)
    rig.until_heard([name])
    rig.watcher.until(lambda: not rig.armed)


def on(*robots):
    def mark(test):
        return pytest.mark.live(pytest.mark.parametrize("bench", robots, indirect=True)(test))

    return mark


@on("franka")
@pytest.mark.parametrize(
    ("fault", "opening", "cause"),
    [
        ("refuses", OPEN, "did not open: it refused"),
        ("aborts", CLOSED, "did not close: it aborted"),
        ("hangs", OPEN, "did not open: it did not finish"),
        ("hangs", CLOSED, "did not close: it did not finish"),
    ],
)
def test_a_goal_that_fails_is_reported_and_sent_again(rig, fault, opening, cause):
    if opening == CLOSED:
        order(rig, OPEN)
        rig.watcher.wait(1)
    rig.inject(f"gripper {fault}")
    order(rig, opening, goals=1 if fault == "refuses" else 2)
    rig.until(lambda: any(cause in problem for problem in rig.watcher.problems()))
    assert rig.events["cancelled"] == ([OPEN] if (fault, opening) == ("hangs", OPEN) else [])


@on("franka")
def test_a_gripper_that_goes_on_failing_stops_the_arm(rig):
    rig.inject("gripper always aborts")
    rig.policy.opening = OPEN
    rig.watcher.until(lambda: rig.watcher.episode.stopped)
    assert "did not open" in rig.watcher.episode.fault
    rig.watcher.wait(0.5)
    assert rig.events["gripper"] == [OPEN] * 3


@on("franka")
@pytest.mark.parametrize("opening", [OPEN, CLOSED])
def test_disarming_cancels_an_opening_and_lets_a_grasp_go_on(rig, opening):
    if opening == CLOSED:
        order(rig, OPEN)
        rig.watcher.wait(1)
    rig.inject("gripper hangs")
    order(rig, opening)
    rig.watcher.must("disable")
    rig.watcher.wait(1)
    assert rig.events["cancelled"] == ([OPEN] if opening == OPEN else [])
    assert rig.events["gripper"] == [opening]


@on("franka", "aloha")
def test_a_load_is_kept_through_everything_until_the_operator_says_open(rig):
    watcher = rig.watcher

    def run_on():
        rig.begin()
        count = len(watcher.seen[topics.COMMAND])
        rig.until(lambda: (len(watcher.seen[topics.COMMAND]) - count) * rig.robot.period_s > 0.6)

    rig.policy.opening = None
    watcher.must("stop")
    run_on()
    watcher.must("disable")
    watcher.until(lambda: watcher.episode.stopped and not rig.armed)
    run_on()
    if rig.robot.name == "franka":
        rig.inject("reflex")
        watcher.until(lambda: watcher.episode.stopped and not rig.armed)
        watcher.must("recover")
        run_on()
    for name in ("arm", "control"):
        restart(rig, name)
        run_on()
    watcher.must("stop")
    watcher.wait(1)
    assert set(rig.events["gripper"]) <= {CLOSED}
    assert not rig.events["cancelled"]

    count = len(watcher.commands())
    watcher.say("open" if rig.robot.name == "franka" else "left arm open")
    watcher.until(lambda: OPEN in rig.events["gripper"])
    watcher.wait(0.6)
    assert rig.armed and watcher.episode.stopped
    assert not np.ptp(watcher.commands(count)[:, ~rig.robot.is_gripper], axis=0).any()


@pytest.mark.parametrize("width", [0.1, 0.52, 0.6, 0.96])
def test_repeating_the_reading_never_loosens_a_grip_and_open_always_does(width):
    for echo in (width - 0.01, width, width + 0.01):
        assert should_open(echo, width, False) is False
        assert should_open(echo, width, None) is None
        assert servo_target(echo, width, CLOSED) == CLOSED
        assert servo_target(echo, width, None) is None
    for known in (False, None):
        assert should_open(OPEN, width, known) is True
    assert servo_target(OPEN, width, CLOSED) == OPEN
