import numpy as np
import pytest

from ragu_core.errors import InputError
from ragu_core.perception.locator import NotFoundError
from ragu_core.perception.scene import references_of
from ragu_core.retrieval.retriever import Retriever
from ragu_core.tasks.reading import read_task
from ragu_runtime import sources
from ragu_runtime.events import Call, Reading
from ragu_sim.configuration import configure
from ragu_sim.sensors import detector
from ragu_sim.tasks.franka.catalogue import FRANKA_TASKS
from ragu_sim.tasks.score import Score
from ragu_tools.eval.added_error import PerceptionWithError

FIVE = list(FRANKA_TASKS)[:5]


def first_look(task, scene, changes=None):
    settings = configure(
        {"sim.scene": scene, "perception.detector": "simulated", **(changes or {})}
    )
    robot, text = task.world.robot, task.instruction(settings.task)
    inputs = (
        Reading.of(sources.JOINTS, 0, task.world.joints),
        Reading.of(sources.rgbd("external"), 0, task.rgbd("external")),
    )
    located = PerceptionWithError(robot, settings).perform(Call("look", 0, inputs, text, task.seed))
    routes = Retriever(robot, settings.retrieval, settings.perception).candidates(located.waypoints)
    return task.waypoint_error_m(routes.paths[0, 0, -1]), routes


@pytest.mark.parametrize("scene", FIVE)
def test_the_expert_passes_every_milestone_in_order(tasks, scene):
    task, earned = tasks(scene), []
    task.reset(1)
    score = Score(task)
    for tick, command in enumerate(task.expert()):
        task.command(command)
        for _ in range(5):
            task.advance(task.world.robot.period_ns // 5)
            over = score.over(0.1 * tick)
            earned.append(score.progress)
        if over:
            break
    assert score.success is True  # not NumPy's, which a ROS message refuses
    assert list(dict.fromkeys(earned)) == [0, 25, 50, 75, 100]


@pytest.mark.parametrize("scene", FIVE)
def test_each_shift_changes_what_it_names_and_leaves_no_trace(tasks, scene):
    task = tasks(scene)

    def seen(shift):
        task.reset(2, shift)
        image = task.world.cameras.rgb("external")
        return image.tobytes(), tuple(task.first_waypoint()), task.instruction("as usual")

    usual = seen("none")
    for shift, changes in {
        "camera": [True, False, False],
        "layout": [True, True, False],
        "object": [True, False, False],
        "background": [True, False, False],
        "wording": [False, False, True],
    }.items():
        assert [a != b for a, b in zip(seen(shift), usual, strict=True)] == changes, shift
    assert seen("none") == usual


@pytest.mark.parametrize("scene", FIVE)
def test_every_wording_names_the_tasks_objects(scene):
    task = FRANKA_TASKS[scene]
    assert not {*task.wordings} & {*task.rewordings}
    for text in (*task.wordings, *task.rewordings):
        assert [each.words for each in references_of(*read_task(text))] == list(task.labels)


@pytest.mark.parametrize("scene", FIVE)
@pytest.mark.parametrize("shift", ["none", "camera"])
def test_perception_finds_where_to_take_hold(tasks, scene, shift):
    task = tasks(scene)
    task.reset(3, shift)
    assert 0 < first_look(task, scene)[0] < 0.025


def test_added_error_is_the_same_for_every_method_and_of_the_size_asked_for(tasks):
    task, errors = tasks(FIVE[1]), []
    for seed in range(8):
        task.reset(seed)
        exact, noisy, again = (
            first_look(task, FIVE[1], changes)[1].paths[0, :, -1]
            for changes in (
                {},
                {"sim.added_error_m": 0.02},
                {"perception.added_error_m": 0.02, "retrieval.pool_size": 3},
            )
        )
        np.testing.assert_allclose(noisy, again, atol=1e-9)
        errors.append(noisy - exact)
    assert np.std(errors) == pytest.approx(0.02, rel=0.3)


def test_the_simulated_detector_misses_and_knows_only_its_own_names(tasks, monkeypatch):
    task = tasks(FIVE[1])
    task.reset(11)
    with pytest.raises(InputError, match="did you mean 'plate'"):
        first_look(task, FIVE[1], {"task": "put the block on the plait"})
    monkeypatch.setattr(detector, "MISS_SHARE", 1.0)
    with pytest.raises(NotFoundError, match="no block found"):
        first_look(task, FIVE[1])


def test_retrieval_keeps_only_paths_that_clear_the_wall(tasks):
    task, heights = tasks("franka/wall"), {}
    task.reset(next(s for s in range(99) if task.reset(s) or task.top_m > 0.2))
    wall = task.world.model.body("wall").pos
    for checks in (True, False):
        _, routes = first_look(task, "franka/wall", {"perception.check_obstacles": checks})
        carries = routes.paths[:, 1]
        over = np.linalg.norm(carries[..., :2] - wall[:2], axis=-1).argmin(axis=1)
        heights[checks] = carries[np.arange(len(over)), over, 2].min() - task.top_m
    assert heights[False] < 0.015 < 0.03 < heights[True]


def test_touching_an_obstacle_ends_the_episode_as_a_failure(tasks):
    task = tasks("franka/wall")
    task.reset(0)
    task.world.data.joint("banana").qpos[:2] = task.world.model.body("wall").pos[:2]
    task.advance(10**7)
    score = Score(task)
    assert score.over(0.01)
    assert not score.success
