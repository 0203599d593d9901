"""Tasks from their words to their outcome, with given objects and a policy that knows nothing."""

import json

import numpy as np
import pytest

from ragu_core.control.supervisor import Verb
from ragu_core.demos.named_pools import Pools
from ragu_core.errors import InputError
from ragu_core.perception.given import GivenLocator, GivenObject
from ragu_core.perception.locator import NotFoundError
from ragu_core.perception.scene import Perception
from ragu_core.policies.interface import ActionMap, integrate
from ragu_core.robot.kinematics import Kinematics
from ragu_core.sampler import LocalSampler
from ragu_core.settings import PerceptionSettings, Settings
from ragu_core.tasks.reading import read_task
from ragu_core.tasks.skills import categories
from ragu_runtime import sources
from ragu_runtime.events import Problem, Reading, Request, StepProgress
from ragu_runtime.graph import Graph, build_units
from ragu_tools.eval.baselines import BASELINES

CUBE_M = (0.04, 0.04, 0.04)


class Table:
    """An arm that follows its commands exactly, among cubes that closed fingers carry. Its policy
    stays where it is, unless it is told to wave: then it raises its first joint once."""

    cameras, needs_objects, history = (), False, 0

    def __init__(self, robot, objects, changes=None, streams=True, sticks=False):
        settings = Settings(robot=robot.name).updated(
            {"perception.detector": "given", **(changes or {})}
        )
        self.robot, self.kinematics = robot, Kinematics(robot)
        self.names, self.places = [name for name, _ in objects], np.array([p for _, p in objects])
        self.streams, self.sticks = streams, sticks
        self.joints, self.now_ns, self.events = robot.home.copy(), 10**9, []
        # Its policy will never turn the hands, so they start pointing down.
        self.joints[["wrist_angle" in name for name in robot.joint_names]] = 1.2
        self.told, self.carried, self.trace = [], [], []
        sampler = LocalSampler(robot, self, settings.guidance, robot.period_s)
        self.graph = Graph(build_units(robot, settings, sampler), watch=self.events.append)

    def sample(self, seen, rng, guide=None):
        self.told.append(seen.instruction)
        rows = np.tile(seen.joints, (round(1.6 / self.robot.period_s), 1))
        if seen.instruction == "wave":
            rows[:, 0] += np.linspace(0.3, 1, len(rows)) * (self.robot.home[0] + 0.2 - rows[0, 0])
        if not guide:
            return rows
        to_joints = ActionMap(rows, np.full(rows.shape, 0.2))
        velocity = guide(lambda chunk, time: -chunk / (1 - time), to_joints)
        return to_joints.joints(integrate(velocity, np.zeros(rows.shape), 2))

    def run(self, task, seconds=90):
        self._sense(with_poses=True)
        self.graph.request(Request(Verb.START, task), self.now_ns)
        for _ in range(round(seconds / self.robot.period_s)):
            self._sense(self.streams)
            if (command := self.graph.tick(self.now_ns)) is not None:
                self._move(command.copy())
            self.trace.append(self.joints)
            self.now_ns += self.robot.period_ns
            if not self.graph.control.episode.running:
                break
        return self.graph.control.episode

    def _move(self, command):
        for at, arm in enumerate(self.robot.arms):
            tool = self.kinematics.tool_position(self.joints, at)
            held = np.linalg.norm(self.places - tool, axis=1).argmin()
            if command[arm.gripper_index] < 0.5 and self._holds(at, held, tool):
                command[arm.gripper_index] = 0.5
                if not self.sticks:
                    self.places[held] += self.kinematics.tool_position(command, at) - tool
                if (at, held) not in self.carried:
                    self.carried.append((at, held))
        self.joints = command

    def _holds(self, arm, index, tool):
        was_holding = self.sticks and self.joints[self.robot.arms[arm].gripper_index] == 0.5
        return was_holding or np.linalg.norm(self.places[index] - tool) < 0.02

    def _sense(self, with_poses):
        readings = [Reading.of(sources.JOINTS, self.now_ns, self.joints)]
        if with_poses:
            pairs = zip(self.names, self.places.copy(), strict=True)
            poses = [GivenObject(name, place, CUBE_M) for name, place in pairs]
            readings.append(Reading.of(sources.OBJECT_POSES, self.now_ns, poses))
        self.graph.send(readings, self.now_ns)

    def apart_m(self, first, second):
        return np.linalg.norm((self.places[first] - self.places[second])[:2])

    def stages(self):
        reports = (event.progress for event in self.events if isinstance(event, StepProgress))
        return [report.stage for report in reports if not report.is_done]


CUBE_AND_TRAY = [("cube", [0.5, 0.15, 0.02]), ("tray", [0.5, -0.15, 0.02])]
PLACE = "put the cube on the tray"


def test_each_step_has_its_own_arm_and_words_and_the_episode_ends_by_itself(aloha):
    objects = [("cube", [-0.15, 0.4, 0.02]), ("tray", [-0.15, 0.6, 0.02])]
    objects += [("peg", [0.15, 0.4, 0.02]), ("plate", [0.15, 0.6, 0.02])]
    table = Table(aloha, objects)
    episode = table.run("put the cube on the tray and then put the peg on the plate")
    assert (episode.outcome, episode.fault) == ("succeeded", "")
    assert table.carried == [(0, 0), (1, 2)]
    assert max(table.apart_m(0, 1), table.apart_m(2, 3)) < 0.015
    assert list(dict.fromkeys(table.told)) == [PLACE, "put the peg on the plate"]


def test_a_step_may_name_its_arm_but_not_one_that_the_robot_lacks(aloha, franka):
    task = "[{skill: pick-and-place, object: cube, relation: 'on', destination: tray, arm: right}]"
    table = Table(aloha, [("cube", [-0.03, 0.45, 0.02]), ("tray", [0.1, 0.55, 0.02])])
    assert table.run(task).outcome == "succeeded"
    assert table.carried == [(1, 0)]
    with pytest.raises(InputError, match="asks for the right arm"):
        Table(franka, CUBE_AND_TRAY).run(task)


def test_the_policy_does_a_step_alone_and_no_success_is_claimed_for_it(franka):
    table = Table(franka, CUBE_AND_TRAY)
    episode = table.run(f"[{{skill: policy, words: wave}}, {PLACE}]")
    assert table.stages() == ["policy", "reach", "carry", "retreat"]
    assert table.apart_m(0, 1) < 0.015
    assert episode.outcome == "done"
    assert "'wave'" in episode.cause


def test_a_policy_that_never_moves_times_out(franka):
    episode = Table(franka, CUBE_AND_TRAY, {"guidance.step_timeout_s": 5}).run("turn on the stove")
    assert episode.outcome == "timed-out"


def test_both_of_two_alike_are_moved_though_the_first_changes_places_with_the_second(franka):
    cups = [("cup", [0.45, 0.2, 0.02]), ("cup", [0.6, 0.05, 0.02])]
    table = Table(franka, [*cups, ("tray", [0.5, -0.2, 0.02])])
    assert table.run("put both cups on the tray").outcome == "succeeded"
    assert max(table.apart_m(0, 2), table.apart_m(1, 2)) < 0.015


def test_between_steps_the_hand_goes_back_over_what_stands_in_the_way(franka):
    objects = [("cube", [0.4, 0.15, 0.02]), ("tray", [0.55, 0.45, 0.02])]
    table = Table(franka, [*objects, ("lamp", [0, 0, 0])], {"perception.check_obstacles": False})
    table.places[2] = (table.places[1] + table.kinematics.tool_position(franka.home)) / 2
    table.places[2, 2] = 0.36
    table.run(f"[{PLACE}, {{skill: policy, words: wave}}]")
    tools = np.array([table.kinematics.tool_position(joints) for joints in table.trace])
    since_release = tools[np.linalg.norm(tools - table.places[1], axis=1).argmin() :]
    passing = np.linalg.norm((since_release - table.places[2])[:, :2], axis=1) < 0.05
    assert since_release[passing, 2].min() > 0.39


def test_a_step_that_is_seen_to_be_undone_is_tried_again_and_then_given_up(franka):
    table = Table(franka, CUBE_AND_TRAY, {"perception.max_attempts": 2}, sticks=True)
    episode = table.run(PLACE)
    assert episode.outcome == "gave-up"
    assert table.stages().count("retreat") == 2


def test_poses_that_were_given_once_do_not_count_as_showing_a_step_undone(franka):
    table = Table(franka, CUBE_AND_TRAY, streams=False)
    assert table.run(PLACE).outcome == "succeeded"
    assert table.stages().count("retreat") == 1


@pytest.mark.parametrize("task", ["put the pear on the tray", f"{PLACE}, then open the drawer"])
def test_an_object_that_is_never_found_ends_the_episode_with_the_arm_still(franka, task):
    table = Table(franka, CUBE_AND_TRAY, {"perception.if_not_found": "wait"})
    episode = table.run(task)
    assert (episode.outcome, episode.fault) == ("not-found", "")
    assert "the objects given are cube, tray" in episode.cause
    assert np.ptp(table.trace[-80:], axis=0).max() < 0.02


def test_off_hardware_the_policy_then_runs_unguided_and_the_status_says_why(franka):
    table = Table(franka, CUBE_AND_TRAY)
    table.run("put the pear on the tray", seconds=5)
    problems = [str(event.error) for event in table.events if isinstance(event, Problem)]
    assert "the policy runs unguided: no pear found" in problems[-1]
    assert table.stages() == ["policy"]
    assert not PerceptionSettings().goes_unguided(on_hardware=True)


def waypoints_for(task, *objects):
    locator = GivenLocator()
    locator.give(objects)
    return Perception(None, locator, PerceptionSettings()).look(read_task(task), {}, None).waypoints


CUBE = GivenObject("cube", [0.5, 0.3, 0.02], CUBE_M)
PLATE = GivenObject("plate", [0.5, 0, 0.01], (0.16, 0.16, 0.02))


@pytest.mark.parametrize(("width_m", "off_centre_m"), [(0.12, 0.06), (0.06, 0)])
def test_only_a_bowl_too_wide_for_the_hand_is_held_by_its_rim_and_released_as_far_off_centre(
    width_m, off_centre_m
):
    bowl = GivenObject("bowl", [0.5, 0.3, 0.025], (width_m, width_m, 0.05), 0.005, width_m / 2)
    grasp, release = waypoints_for("put the bowl on the plate", bowl, PLATE).points_m
    assert np.linalg.norm(grasp[:2] - bowl.pose[:2]) == pytest.approx(off_centre_m)
    np.testing.assert_allclose(release[:2] - PLATE.pose[:2], grasp[:2] - bowl.pose[:2], atol=1e-9)


def test_a_tall_object_is_held_near_its_top_and_not_driven_into_its_destination():
    bottle = GivenObject("bottle", [0.5, 0.3, 0.1], (0.05, 0.05, 0.2))
    grasp, release = waypoints_for("put the bottle on the plate", bottle, PLATE).points_m
    assert 0.15 < grasp[2] < 0.2
    assert release[2] - grasp[2] == pytest.approx(0.02)


@pytest.mark.parametrize(
    ("where", "way"),
    [
        ("next to", [0, 1]),
        ("to the right of", [0, -1]),
        ("behind", [1, 0]),
        ("in front of", [-1, 0]),
    ],
)
def test_a_relative_destination_is_on_the_table_on_that_side_and_clear_of_it(where, way):
    release = waypoints_for(f"put the cube {where} the plate", CUBE, PLATE).points_m[-1]
    offset = release[:2] - PLATE.pose[:2]
    assert 0.08 + 0.02 < offset @ way < 0.15
    assert abs(offset @ way[::-1]) < 0.01
    assert release[2] == pytest.approx(0.025)


def test_a_spot_that_is_taken_is_avoided_or_refused():
    box = GivenObject("box", [0.5, -0.15, 0.03], (0.25, 0.12, 0.06))
    with pytest.raises(NotFoundError, match="no room for the cube right of the plate"):
        waypoints_for("put the cube to the right of the plate", CUBE, PLATE, box)
    beyond = GivenObject("cube", [0.5, -0.35, 0.02], CUBE_M)
    release = waypoints_for("put the cube next to the plate", beyond, PLATE, box).points_m[-1]
    assert release[1] > -0.06


@pytest.mark.parametrize("side", [1, -1])
def test_a_door_is_opened_outwards_about_the_end_away_from_its_handle(side):
    body = GivenObject("microwave", [0.7, 0, 0.1], (0.2, 0.3, 0.2))
    handle = GivenObject("microwave handle", [0.56, side * 0.12, 0.12], (0.02, 0.02, 0.1))
    found = waypoints_for("open the microwave", body, handle)
    radii_m = np.linalg.norm(found.points_m[:, :2] - [0.6, -side * 0.15], axis=1)
    assert np.ptp(radii_m) < 0.01
    assert found.points_m[-1, 0] < 0.35
    assert found.end_heading_rad - found.grasp_heading_rad == pytest.approx(side * np.radians(80))


@pytest.mark.parametrize(
    "scene",
    [
        *("two-objects", "drawer-then-place", "bowl-on-plate", "block-next-to-bowl"),
        *("close-drawer", "open-microwave", "push-box"),
    ],
)
def test_a_policy_that_never_saw_the_task_is_guided_through_it(ragu, scene):
    run = ("eval", f"franka/{scene}", "--method=ragu", "--episodes=1", "--jobs=1", "--json")
    assert json.loads(ragu(*run).stdout)["results"][0]["successes"] == 1


def test_every_skill_has_a_pool_that_ships_and_a_named_one_takes_its_place(pool, tmp_path):
    pool.drawn(3, 0).save(tmp_path / "mine.pool")
    names = [str(tmp_path / "mine.pool"), "metaworld:door-close-v3"]
    pools = Pools(Settings().updated({"retrieval.pool": names}).retrieval)
    assert [pools.of(skill).index.category for skill in categories()] == list(categories())
    assert len(pools.of("pick-and-place").paths) == 3
    with pytest.raises(InputError, match="two pick-and-place pools"):
        Pools(Settings().updated({"retrieval.pool": [names[0], "metaworld:bin-picking"]}).retrieval)


def test_settings_under_their_earlier_names_still_mean_the_same():
    earlier = {"guidance": {"replay": True, "towards": "path"}, "perception.added_error_m": 0.02}
    settings = Settings().updated(earlier)
    assert (settings.guidance.baseline, settings.sim.added_error_m) == ("replay", 0.02)
    assert Settings().updated({"guidance.towards": "waypoint"}).guidance.baseline == "attract"


@pytest.mark.parametrize("baseline", ["ragu-paper", "attract"])
def test_ragus_own_additions_do_not_reach_the_steering_baselines(franka, baseline):
    def trace(changes):
        table = Table(franka, CUBE_AND_TRAY)
        settings = Settings().updated({"perception.detector": "given", **changes})
        settings = settings.updated({"guidance.baseline": baseline, "guidance.weight": 30})
        sampler = LocalSampler(franka, table, settings.guidance, franka.period_s, BASELINES)
        table.graph = Graph(build_units(franka, settings, sampler))
        table.run(PLACE, seconds=4)
        return np.array(table.trace)

    additions = {"patience_s": 0, "handover_m": 0, "anchor": False, "gripper_radius_m": 0}
    usual = trace({})
    assert np.ptp(usual, axis=0).max() > 0.1
    np.testing.assert_array_equal(usual, trace({"guidance": additions}))
