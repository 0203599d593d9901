import json

import numpy as np
import pytest

from ragu_core.robot.kinematics import Kinematics
from ragu_sim.configuration import configure
from ragu_sim.operator import Operator
from ragu_sim.policies.demonstrations import demonstrate
from ragu_sim.tasks.catalogue import TASKS
from ragu_tools.eval.rollout import Rollout

BANANA = "franka/banana-in-bowl"


def results(ragu, *arguments):
    printed = json.loads(ragu("eval", *arguments, "--jobs", 1, "--json").stdout)
    return {result["method"]: result for result in printed["results"]}


@pytest.mark.parametrize("scene", TASKS)
def test_the_experts_succeed(tasks, scene):
    assert all(demonstrate(tasks(scene), number) for number in range(5))


def test_guidance_rescues_a_policy_whose_camera_has_moved(ragu):
    by_method = results(ragu, BANANA, "--method", "base,ragu", "--shift", "camera", "--episodes", 8)
    assert by_method["base"]["successes"] <= 3
    assert by_method["ragu"]["successes"] >= 6
    assert {"task", "shift", "episodes", "wilson95"} <= set(by_method["ragu"])


def test_guidance_does_not_wreck_a_policy_that_was_fine(ragu):
    by_method = results(ragu, BANANA, "--method", "base,ragu", "--shift", "none", "--episodes", 6)
    assert min(result["successes"] for result in by_method.values()) >= 5


def test_an_object_that_is_not_found_is_a_failure_with_a_cause(ragu):
    task = "task=put the apple in the cup"
    result = results(ragu, BANANA, "--method", "ragu", "--episodes", 1, "--set", task)["ragu"]
    assert result["successes"] == 0
    assert " found: " in next(iter(result["faults"]))


@pytest.mark.parametrize(
    "scene", ["aloha/transfer-cube", pytest.param("aloha/insertion", marks=pytest.mark.extra)]
)
def test_feedback_rescues_aloha_and_silence_changes_nothing(ragu, scene):
    common = (scene, "--shift", "offset", "--episodes", 16, "--method")
    spoken = results(ragu, *common, "base,ik-rule,orpa")
    assert spoken["base"]["successes"] <= 12
    assert min(spoken["ik-rule"]["successes"], spoken["orpa"]["successes"]) >= 13
    silent = results(ragu, *common, "orpa", "--feedback", "withheld")["orpa"]
    assert silent["failed_seeds"] == spoken["base"]["failed_seeds"]


def test_results_do_not_depend_on_how_episodes_are_shared_out(ragu):
    arguments = (BANANA, "--method", "base", "--shift", "offset", "--episodes", 6)
    shared = json.loads(ragu("eval", *arguments, "--jobs", 2, "--json").stdout)["results"]
    assert shared == [results(ragu, *arguments)["base"]]


def test_the_simulated_operator_is_slow_and_late(tasks):
    task = tasks("aloha/transfer-cube")
    rollout = Rollout(
        task, configure({"robot": "aloha", "sim.shift": "offset-wide"}, method="ik-rule"), 0.05
    )
    for seed in range(5):
        times_s = [
            1e-9 * ns for ns, _ in rollout.run(seed, operator=Operator(task, seed)).transcript
        ]
        assert min(times_s) > 0.3
        assert (np.diff(times_s) > 0.3).all()


def held_correction(task, settings, words, replans):
    """How far the working tool is from where it would have been, at each re-plan after `words`."""
    robot, paths = task.world.robot, []
    every = round(settings.policy.replan_s / robot.period_s)
    for speaks in (False, True):
        rollout = Rollout(task, settings, delay_s=0.0)
        rollout.start(0)
        for tick in range(round(1 / robot.period_s)):
            if speaks and tick == round(0.5 / robot.period_s):
                rollout.say(words)
            rollout.tick()
        commands = [rollout.tick() for _ in range(replans * every)][every - 1 :: every]
        paths.append([Kinematics(robot).tool_position(c, len(robot.arms) - 1) for c in commands])
    return np.subtract(paths[1], paths[0])


def test_a_held_correction_does_not_compound_over_ten_replans(tasks):
    settings = configure({"robot": "aloha", "policy.replan_s": 0.2})
    moved = held_correction(tasks("aloha/transfer-cube"), settings, "right arm away 2 cm", 10)
    np.testing.assert_allclose(moved[:, 1], 0.02, rtol=0.2)


def test_guidance_holds_a_correction_that_the_wrist_camera_would_steer_out(tasks):
    task = tasks(BANANA)
    rollout = Rollout(task, configure({"sim.shift": "none"}), delay_s=0.05)
    rollout.start(0)
    kinematics, banana = Kinematics(task.world.robot), task.banana_position()
    rollout.say("left 2 cm")
    while task.world.joints[-1] > 0.95 and rollout.now_ns < 10**10:
        rollout.tick()
    assert kinematics.tool_position(task.world.joints)[1] - banana[1] == pytest.approx(
        -0.02, abs=0.008
    )
