import mujoco
import numpy as np
import pinocchio as pin
import pytest

from ragu_sim.tasks.catalogue import TASKS
from ragu_sim.tasks.franka.scripted import ScriptedTask
from ragu_sim.tasks.score import Score

SCENES = [name for name, task in TASKS.items() if issubclass(task, ScriptedTask)]


def run_expert(task, seed, keep_hold=False):
    """The score, and each milestone as it was earned. With `keep_hold` the hand never reopens."""
    task.reset(seed)
    score, earned, opening = Score(task), [], 1.0
    for tick, command in enumerate(task.expert(), 1):
        if keep_hold:
            opening = command[-1] = min(opening, command[-1])
        task.command(command)
        task.advance(task.world.robot.period_ns)
        over = score.over(0.1 * tick)
        earned.append(score.progress)
        if over:
            break
    return score, list(dict.fromkeys(earned))


def drop(task, body, place_m, roll_rad=0.0):
    task.set_pose(body, pin.SE3(pin.exp3(np.array([roll_rad, 0, 0])), np.array(place_m)))
    task.advance(1_500_000_000)


def place_of(task, body):
    return task.world.data.body(body).xpos.copy()


@pytest.mark.parametrize("scene", SCENES)
def test_the_script_passes_every_milestone_in_half_the_time_allowed(tasks, scene):
    task = tasks(scene)
    score, earned = run_expert(task, 1)
    assert score.success is True  # not NumPy's, which a ROS message refuses
    assert earned == [0, 25, 50, 75, 100]
    assert score.elapsed_s < task.time_limit_s / 2


@pytest.mark.parametrize("scene", SCENES)
def test_layouts_differ_and_start_still_with_nothing_earned(tasks, scene):
    task, starts = tasks(scene), set()
    for seed in range(10):
        task.reset(seed, "camera")
        start = task.first_waypoint()
        task.advance(200_000_000)
        np.testing.assert_allclose(task.first_waypoint(), start, atol=0.003)
        assert (task.milestone(), task.succeeded(), task.failed()) == (0, False, False)
        starts.add(tuple(start))
    assert len(starts) == 10
    assert set(task.rgbd("side").detections) == set(task.labels)


@pytest.mark.parametrize("scene", ["franka/bowl-on-plate", "franka/block-next-to-bowl"])
def test_an_object_that_is_still_held_is_not_placed(tasks, scene):
    score, _ = run_expert(tasks(scene), 1, keep_hold=True)
    assert (score.success, score.progress) == (False, 75)


@pytest.mark.parametrize(
    ("aside_m", "roll_rad", "success"), [(0.025, 0, True), (0.035, 0, False), (0, np.pi, False)]
)
def test_the_bowl_must_be_upright_and_within_3_cm(tasks, aside_m, roll_rad, success):
    task = tasks("franka/bowl-on-plate")
    task.reset(0)
    above_m = 0.075 if roll_rad else 0.02
    drop(task, "bowl", place_of(task, "plate") + np.array([aside_m, 0, above_m]), roll_rad)
    assert task.succeeded() is success


def test_two_objects_must_each_be_in_their_own_place(tasks):
    task, above = tasks("franka/two-objects"), np.array([0, 0, 0.045])
    task.reset(0)
    drop(task, "banana", place_of(task, "plate") + above)
    drop(task, "block", place_of(task, "bowl") + above)
    assert (task.milestone(), task.succeeded()) == (0, False)
    task.reset(0)
    drop(task, "block", place_of(task, "plate") + above)
    assert (task.milestone(), task.succeeded()) == (50, False)
    drop(task, "banana", place_of(task, "bowl") + above)
    assert task.succeeded()


@pytest.mark.parametrize("out_m", [0.0, 0.16])
def test_a_block_dropped_over_the_drawer_goes_in_only_if_it_is_open(tasks, out_m):
    task = tasks("franka/drawer-then-place")
    task.reset(0)
    task.world.data.joint("drawer").qpos = out_m
    mujoco.mj_forward(task.world.model, task.world.data)
    drop(task, "block", place_of(task, "drawer") + np.array([0, 0, 0.08]))
    assert task.succeeded() is (out_m > 0)


@pytest.mark.parametrize(("aside_m", "success"), [(0.0, False), (0.12, True), (0.18, False)])
def test_next_to_the_bowl_is_neither_in_it_nor_far_from_it(tasks, aside_m, success):
    task = tasks("franka/block-next-to-bowl")
    task.reset(0)
    drop(task, "block", place_of(task, "bowl") + np.array([aside_m, 0, 0.035]))
    assert task.succeeded() is success


def test_carrying_the_box_to_the_mark_is_no_push(tasks):
    task = tasks("franka/push-box")
    task.reset(0)
    task.set_pose("box", pin.SE3(np.eye(3), place_of(task, "mark") + np.array([0, 0, 0.08])))
    for _ in range(10):
        task.advance(50_000_000)
    score = Score(task)
    assert task.succeeded()
    assert score.over(0.5)
    assert not score.success
