"""No motion that nobody asked for, and no load dropped, whatever the policy and the operator do."""

import os

import numpy as np
import pinocchio as pin
import pytest
from closed_loop import Loop

from orpa_core.feedback import Kind
from ragu_core.control.workspace import Workspace
from ragu_core.errors import InputError, RaguError
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import ControlSettings

POSES = int(os.environ.get("RAGU_RANDOM_POSES", "10"))
WORDS = [
    *(
        f"{way} {cm} cm"
        for way in ("away", "closer", "left", "right", "up", "down")
        for cm in (1, 9)
    ),
    *("way too far", "way too close", "too high", "too left", "undo", "reset", "wait"),
    *("clockwise 25 degrees", "tilt left 15 degrees", "tilt forward 30 degrees"),
]


def stay(joints):
    return joints


def pose_at(robot, point):
    """Joints that put the first tool there, turned as at home."""
    kinematics, joints = Kinematics(robot), robot.home
    pose = kinematics.base_from_tool(joints)
    for position in np.linspace(pose[:3, 3].copy(), point, 40):
        pose[:3, 3] = position
        joints = np.clip(kinematics.reach(joints, pose), robot.lower, robot.upper)
    return joints


def random_pose(robot, rng):
    """Anywhere that the guards allow, which includes full reach and the joints' limits."""
    workspace = Workspace(robot, ControlSettings())
    while True:
        anywhere = rng.uniform(robot.lower - 0.3, robot.upper + 0.3)
        joints = np.clip(
            robot.home + rng.random() * (anywhere - robot.home), robot.lower, robot.upper
        )
        if workspace.clearances(joints).min() > 0.01:
            return joints


@pytest.mark.parametrize("name", ["franka", "aloha", "gr1"])
def test_no_words_at_any_pose_take_a_tool_past_the_caps(name):
    robot, moved_m = load_robot(name), []
    for seed in range(POSES):
        rng = np.random.default_rng([seed, len(name)])
        start, arm = random_pose(robot, rng), rng.integers(len(robot.arms))
        policy = stay if seed % 2 else lambda _, start=start: start
        loop = Loop(policy, start, robot=name).call("start").run(0.5)
        favourite = rng.choice(WORDS)
        for _ in range(6):
            words = favourite if rng.random() < 0.5 else rng.choice(WORDS)
            loop.say(f"{robot.arms[arm].name} arm {words}" if len(robot.arms) > 1 else words)
            loop.run(rng.choice([0.1, 0.4, 1.5]))
        turns = loop.run(2).tools(arm)[:, :3, :3]
        assert not loop.episode.stopped, seed
        assert loop.furthest_m(arm) <= 0.1 + 1e-3, seed
        assert loop.fastest_m_s(arm) <= 0.1 + 2e-3, seed
        assert max(np.linalg.norm(pin.log3(turn @ turns[0].T)) for turn in turns) <= 0.51, seed
        assert all(loop.furthest_m(a) < 1e-9 for a in range(len(robot.arms)) if a != arm), seed
        moved_m.append(loop.furthest_m(arm))
    assert max(moved_m) > 0.08


@pytest.mark.parametrize(
    ("point", "words"),
    [
        ((0.7, 0.35, 0.2), "closer 6 cm"),
        ((0.75, 0, 0.2), "closer 10 cm"),
        ((0.34, 0, 0.19), "away 10 cm"),
        ((0.5, 0, 0.04), "down 8 cm"),
    ],
)
def test_a_correction_is_shrunk_to_what_can_be_reached_and_reported_as_made(franka, point, words):
    start = pose_at(franka, point)
    loop = Loop(lambda _: start, start).call("start").run(0.5)
    reply = loop.say(words)
    made = (loop.run(3).tools()[-1] - loop.tools()[0])[:3, 3] @ franka.base_from_operator
    np.testing.assert_allclose(made, reply.translation_m, atol=0.004)
    assert 0.005 < np.linalg.norm(made) < 0.07
    assert "cut short" in str(reply)
    assert loop.say(words).kind == Kind.REFUSE


def test_a_correction_made_to_a_stopped_arm_comes_in_gently_after_the_resume(franka):
    loop = Loop(lambda _: franka.home).call("start").run(0.5)
    loop.say("up 5 cm")
    loop.run(0.3).say("stop")
    loop.say("left 8 cm")
    loop.run(5).say("resume")
    assert loop.run(3).furthest_m() == pytest.approx(np.hypot(0.05, 0.08), abs=0.002)
    assert loop.fastest_m_s() <= 0.102


@pytest.mark.parametrize(
    "policy",
    [lambda q: np.append(np.full(7, 0.01), 1), np.degrees, lambda q: 2 * q, lambda q: q[::-1]],
    ids=["deltas", "degrees", "absolute read as relative", "another order"],
)
def test_a_chunk_that_starts_far_away_stops_the_arm_and_names_the_action_space(policy):
    loop = Loop(policy).call("start").run(3)
    assert not loop.commands
    assert "action space may be wrong" in loop.episode.fault


@pytest.mark.parametrize(
    ("box", "cause"),
    [("25,-35,0, 70,35,60", "in metres"), ("0.5,-0.3,0, 0.8,0.3,0.6", "home pose")],
)
def test_a_workspace_that_does_not_hold_the_home_pose_is_refused(box, cause):
    with pytest.raises(InputError, match=cause):
        Loop(stay, **{"control.workspace_m": box})


def test_an_arm_outside_the_workspace_may_go_home_but_not_start(franka):
    box = {"control.workspace_m": "0.2,-0.2,0, 0.7,0.2,0.6"}
    loop = Loop(stay, pose_at(franka, (0.4, 0.35, 0.3)), **box)
    with pytest.raises(RaguError, match=r"0\.15 m outside the workspace"):
        loop.call("start")
    assert not loop.run(1).commands
    assert loop.call("home").run(6).call("start").episode.running


@pytest.mark.parametrize("verbs", [(), ("stop", "resume"), ("start",)])
def test_the_wait_for_a_first_chunk_latches_like_any_other_hold(verbs):
    loop = Loop(stay if verbs else None).call("start").run(1)
    loop.policy = None
    for verb in verbs:
        loop.call(verb)
    assert loop.run(13).episode.running
    assert loop.run(3).episode.fault == "held for 15 s: waiting for a chunk"
    loop.policy = lambda joints: joints + 0.1
    assert loop.run(2).furthest_m() == 0


def test_an_episode_does_not_run_for_ever():
    loop = Loop(stay).call("start")
    assert loop.run(179).episode.running
    assert (loop.run(2).episode.active, loop.episode.outcome) == (False, "timed-out")


@pytest.mark.parametrize("inference_s", [0.7, 1.0])
def test_a_slow_policy_runs_without_holds(inference_s):
    def turning(joints):
        return joints + np.outer(0.015 * np.arange(1, 17), np.eye(8)[0])

    loop = Loop(turning, inference_s=inference_s).call("start").run(10)
    assert set(loop.holds[round(10 * inference_s) :]) == {None}
    assert (np.diff(np.array(loop.commands)[:, 0]) > 0.003).all()


def test_a_policy_that_is_too_slow_is_named_as_the_cause():
    fault = Loop(stay, inference_s=1.7).call("start").run(16).episode.fault
    assert "took 1.7 s, over control.chunk_timeout_s" in fault


def test_only_the_word_resume_clears_a_fault():
    loop = Loop(np.degrees).call("start").run(1)
    for words in ("keep going", "go on", "continue", "go ahead", "good", "reset"):
        loop.say(words)
        assert loop.episode.stopped
    assert "only the word 'resume'" in str(loop.say("go on"))
    assert loop.say("resume").kind == Kind.RESUME
    assert loop.episode.running


def holding(franka):
    """An arm that holds a 56 mm object, and whose policy asks for nothing else."""
    closed = np.append(franka.home[:7], 0)
    return Loop(lambda _: closed, width=0.7).call("start").run(1)


def test_no_stop_resume_or_home_drops_a_load(franka):
    loop = holding(franka).call("stop").run(1).call("resume")
    loop.plan().call("stop").run(1).call("done").call("resume").call("home").run(2)
    assert not np.array(loop.commands)[:, 7].any()


@pytest.mark.parametrize("words", [("up 2 cm", "undo"), ("undo",), ("reset",), ("stop", "resume")])
def test_nothing_but_open_lets_go_of_what_the_operator_closed_on(franka, words):
    loop = Loop(lambda _: franka.home, width=0.7).call("start").run(0.5)
    count = len(loop.commands)
    for each in ("close now", *words):
        loop.say(each)
        loop.run(1)
    assert not np.array(loop.commands)[count:, 7].any()
    assert np.linalg.norm(loop.tools()[-1] - loop.tools()[0]) < 1e-3
    loop.say("open")
    assert loop.run(0.2).commands[-1][7] == 1


def test_a_wait_holds_the_gripper_too(franka):
    loop = holding(franka)
    loop.say("not yet")
    loop.policy = lambda _: franka.home
    assert not np.array(loop.run(1.9).commands)[:, 7].any()
    assert loop.run(1).commands[-1][7] == 1


def test_open_frees_a_load_from_a_stopped_arm_and_moves_nothing_else(franka):
    loop = holding(franka).call("stop").run(1)
    assert loop.say("open").kind == Kind.OPEN
    assert loop.run(1).joints[7] == 1
    assert loop.episode.stopped
    assert loop.furthest_m() == 0


def test_open_to_two_stopped_arms_must_name_one(aloha):
    closed = aloha.home * ~aloha.is_gripper
    loop = Loop(lambda _: closed, robot="aloha").call("start").run(0.5).call("stop")
    assert "name the gripper" in loop.say("open").reason
    loop.say("open the right gripper")
    assert loop.run(0.5).joints[aloha.is_gripper].tolist() == [0, 1]
