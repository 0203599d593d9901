from dataclasses import replace

import numpy as np
import pytest
from numba.core.event import install_recorder

from ragu_core.demos.carries import resample
from ragu_core.guidance.descent import descent
from ragu_core.guidance.guidance import Guidance
from ragu_core.guidance.matching import gradient_norms, match
from ragu_core.guidance.progress import StageTracker
from ragu_core.guidance.steering import Course, Steering, compile_kernels
from ragu_core.planner import Planner, sampler_for
from ragu_core.policies.interface import ActionMap, Observation, integrate
from ragu_core.retrieval.routes import Routes
from ragu_core.retrieval.warp import warp
from ragu_core.robot.chain import chain_of, tool_path
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import GuidanceSettings
from ragu_core.tasks.failures import GaveUpError, TimedOutError
from ragu_core.tasks.plan import Plan
from ragu_core.tasks.skills import skill_named
from ragu_sim.configuration import configure
from ragu_tools.bench.guidance import GuidanceProblem
from ragu_tools.eval.baselines import BASELINES

SECOND = 10**9


class Stubborn:
    """A flow that always ends with the arm where it is and the gripper at `opening`."""

    def __init__(self, opening):
        self.opening = opening

    def sample(self, seen, rng, guide=None):
        rows = np.tile([*seen.joints[:-1], self.opening], (16, 1))
        action_map = ActionMap(rows, np.full(rows.shape, 0.2))
        velocity = guide(lambda chunk, time: -chunk / (1 - time), action_map)
        return action_map.joints(integrate(velocity, rng.standard_normal(rows.shape), 10))


def straight_routes(start, grasp, heading=None):
    release = grasp + np.array([0, 0.3, 0.1])
    paths = [resample(np.array(ends)) for ends in ([start, grasp], [grasp, release])]
    return Routes(np.array([paths]), heading)


def tracker_for(routes):
    plan = Plan(skill_named(routes.category).stages(routes), routes)
    return StageTracker(plan, GuidanceSettings(), anchors=True)


def stage_after(openings, commands, at_release):
    routes = straight_routes(np.ones(3), np.zeros(3))
    tracker = tracker_for(routes)
    for at, gripper in enumerate(zip(openings, commands, strict=True)):
        tool = routes.paths[0, int(at_release and at > 1), -1]
        tracker.update(at * 300_000_000, at * 0.3, tool, gripper, may_end=True)
    return tracker.stage.name


def test_rows_are_spaced_along_the_path_from_its_nearest_point():
    path = np.array([[[0, 0, 0], [1, 0, 0], [1, 1, 0.0]]])
    targets = match(path, np.array([0.5, -0.2, 0.0]), np.array([0.0, 0.25, 1.0, 9.0]))
    np.testing.assert_allclose(targets[0], [[0.5, 0, 0], [0.75, 0, 0], [1, 0.5, 0], [1, 1, 0]])


def test_the_gradient_matches_finite_differences(franka):
    rng, chain = np.random.default_rng(0), chain_of(franka)
    rows, scale = franka.home + rng.normal(0, 0.1, (4, 8)), rng.uniform(0.1, 0.3, (4, 8))
    tool = tool_path(chain, rows)
    targets = tool.positions + rng.normal(0, 0.05, (3, 4, 3))

    def cost(nudge, k):
        return ((tool_path(chain, rows + scale * nudge).positions - targets[k]) ** 2).sum()

    nudges = 1e-6 * np.eye(32).reshape(32, 4, 8)
    numeric = np.array([[(cost(n, k) - cost(-n, k)) / 2e-6 for n in nudges] for k in range(3)])
    norms = gradient_norms(tool, scale, targets)
    np.testing.assert_allclose(norms, np.linalg.norm(numeric, axis=1), rtol=1e-6)
    ours = descent(chain, rows, scale, (targets[0], np.full(4, np.nan), 0.0, np.ones(6)), False)
    np.testing.assert_allclose(ours.ravel(), numeric[0], atol=1e-8)


@pytest.mark.parametrize("candidates", [1, 16, 200])
def test_autograd_computes_the_same_guided_chunk(candidates):
    problem = GuidanceProblem(candidates, seed=candidates)
    np.testing.assert_allclose(problem.ours(), problem.peer(), atol=1e-4)


@pytest.mark.parametrize("method", ["ragu", "ragu-paper"])
def test_zero_guidance_reproduces_the_base_policy_exactly(tasks, franka, pool, method):
    task, base = tasks("franka/banana-in-bowl"), configure({}, method="base")
    task.reset(3, "camera")
    seen = task.observe(0, task.cameras, base.task)
    start = Kinematics(franka).tool_position(seen.joints)
    routes = Routes(
        warp(pool.paths[:8], start, np.array([[0.6, 0.2, 0], [0.4, -0.2, 0.1]]), 0.06), 1.0
    )

    def chunks(settings):
        planner = Planner(franka, settings, sampler_for(franka, settings, BASELINES))
        planner.set_candidates(routes)
        return [planner.plan(replace(seen, stamp_ns=i * SECOND)).nominal for i in range(4)]

    np.testing.assert_array_equal(
        chunks(configure({"guidance.weight": 0}, method=method)), chunks(base)
    )
    assert not np.allclose(chunks(configure({}, method=method)), chunks(base), atol=1e-3)


def test_no_kind_of_array_has_a_kernel_compiled_while_the_arm_waits(franka):
    def odd(array):
        array = np.asfortranarray(array, np.float32)
        array.flags.writeable = False
        return array

    compile_kernels(franka)
    path = np.frombuffer(np.linspace(0, 1, 12).tobytes()).reshape(1, 4, 3)
    steering = Steering(chain_of(franka), GuidanceSettings(), Course(path, odd([1, 0, 0]), 0), 0.1)
    rows = odd(np.tile(franka.home, (4, 1)))
    with install_recorder("numba:compiler_lock") as compiling:
        steering(lambda chunk, time: chunk, ActionMap(rows, rows))(rows, 0.5)
        tool_path(chain_of(franka), rows)
    assert not compiling.buffer


def test_selection_picks_the_path_that_the_policy_was_taking(franka):
    tool = Kinematics(franka).tool_position(franka.home)
    paths = np.array([resample(np.array([tool, tool + way])) for way in 0.3 * np.eye(3)])
    towards_y = np.tile(franka.home, (16, 1)) + np.outer(np.linspace(0, 0.6, 16), np.eye(8)[0])
    steering = Steering(chain_of(franka), GuidanceSettings(), Course(paths, tool, 0.02), 0.1)
    velocity = steering(lambda chunk, time: -chunk, ActionMap(towards_y, np.ones((16, 8))))
    velocity(np.zeros((16, 8)), 0.0)
    assert steering.chosen == 1


def test_steering_ends_inside_the_tube_with_the_fingers_turned_and_the_tool_upright(franka):
    kinematics = Kinematics(franka)
    tool = kinematics.tool_position(franka.home)
    grasp = tool + np.array([0.15, 0.1, -0.2])
    guidance = Guidance(franka, GuidanceSettings(), straight_routes(tool, grasp, heading=0.6), 0.1)
    rows = guidance.sample(
        Stubborn(1), Observation(0, franka.home, {}, ""), np.random.default_rng(0)
    )
    end = kinematics.base_from_tool(rows[-1])
    assert np.linalg.norm(end[:3, 3] - grasp) < 0.03
    assert abs(np.sin(np.arctan2(end[1, 1], end[0, 1]) - 0.6)) < 0.15
    assert end[2, 2] < -0.98


def test_the_gripper_waits_for_the_waypoint_but_not_for_ever(franka):
    tool = Kinematics(franka).tool_position(franka.home)
    routes = straight_routes(tool, tool + np.array([0.1, 0.4, -0.25]))
    guidance, rng = (
        Guidance(franka, GuidanceSettings(gripper_timeout_s=3), routes, 0.1),
        np.random.default_rng(0),
    )
    first_rows = [
        guidance.sample(Stubborn(0), Observation(s * SECOND, franka.home, {}, ""), rng)[0, -1]
        for s in range(5)
    ]
    assert np.round(first_rows).tolist() == [1, 1, 1, 1, 0]


def test_a_policy_that_lingers_at_the_waypoint_is_made_to_grasp(franka):
    tool = Kinematics(franka).tool_position(franka.home)
    routes = straight_routes(tool + np.array([0, 0, 0.2]), tool - np.array([0, 0, 0.015]))
    guidance, rng = (
        Guidance(franka, GuidanceSettings(patience_s=1), routes, 0.1),
        np.random.default_rng(0),
    )
    patient, impatient = (
        guidance.sample(Stubborn(1), Observation(ns, franka.home, {}, ""), rng)[-1, -1]
        for ns in (0, 3 * SECOND // 2)
    )
    assert (round(patient), round(impatient)) == (1, 0)


@pytest.mark.parametrize(
    ("openings", "at_release", "last"),
    [
        ([1, 1, 0.6, 0.35, 0.35], False, "carry"),
        ([1, 0.6, 0.2, 0.0], False, "reach"),
        ([1, 0.6, 0.2, 0.0, 0.4], False, "reach"),
        ([1, 0.35, 0.35, 0.35, 0.35, 0.35, 0.0], True, "reach"),
        ([1, 0.35, 0.35, 0.35, 0.35, 0.35, 0.8], False, "reach"),
        ([1, 0.35, 0.35, 0.35, 0.35, 0.35, 0.8], True, "retreat"),
    ],
)
def test_the_phase_follows_what_is_in_the_gripper(openings, at_release, last):
    assert stage_after(openings, [None] * len(openings), at_release) == last


@pytest.mark.parametrize(
    ("openings", "commands", "last"),
    [
        ([0.85] * 6, [0.85] * 6, "reach"),
        ([1, 0.8, 0.6, 0.6, 0.6], [1, 0.6, 0.6, 0.6, 0.6], "reach"),
        ([0.85, 0.4, 0.4], [0.85, 0, 0], "carry"),
        ([1, *[0.93] * 6], [1, *[0] * 6], "carry"),
        ([1, 0.5, *[0.03] * 5], [1, *[0] * 6], "carry"),
    ],
    ids=["starts ajar", "narrows on the way", "closes from ajar", "wide object", "thin object"],
)
def test_a_grasp_is_a_closing_that_was_commanded_and_met_something(openings, commands, last):
    assert stage_after(openings, commands, at_release=False) == last


@pytest.mark.parametrize(("gap_s", "interrupted"), [(10, False), (1, True)])
def test_time_spent_stopped_is_not_the_policy_insisting(franka, gap_s, interrupted):
    tool, holding = Kinematics(franka).tool_position(franka.home), np.append(franka.home[:7], 0.5)
    guidance = Guidance(franka, GuidanceSettings(), straight_routes(tool + 0.1, tool), 0.1)
    for at in range(6):
        seen = Observation(at * gap_s * SECOND, holding, {}, "", interrupted=interrupted)
        assert guidance.sample(Stubborn(1), seen, np.random.default_rng(0))[0, 7] == 0


def test_guidance_gives_up_on_grasps_that_keep_holding_nothing(franka):
    tool = Kinematics(franka).tool_position(franka.home)
    guidance = Guidance(franka, GuidanceSettings(), straight_routes(tool + 0.1, tool), 0.1)
    with pytest.raises(GaveUpError, match="after 6 grasps"):
        for at, opening in enumerate([1, 0] * 6):
            joints = np.append(franka.home[:7], opening)
            seen = Observation(at * SECOND, joints, {}, "", commanded=joints)
            guidance.sample(Stubborn(1), seen, np.random.default_rng(0))
    assert at == 11


def test_a_step_that_never_ends_times_out_but_not_while_the_arm_is_stopped(franka):
    tool, settings = (
        Kinematics(franka).tool_position(franka.home),
        GuidanceSettings(step_timeout_s=5),
    )
    guidance = Guidance(franka, settings, straight_routes(tool, tool - 0.2), 0.1)
    with pytest.raises(TimedOutError, match="still at its reach after 5 s"):
        for at in range(20):
            seen = Observation(at * SECOND, franka.home, {}, "", interrupted=at <= 10)
            guidance.sample(Stubborn(1), seen, np.random.default_rng(0))
    assert at == 16


def test_a_tool_far_from_its_path_is_led_back_to_it_without_a_jump(franka):
    kinematics = Kinematics(franka)
    tool = kinematics.tool_position(franka.home)
    routes = straight_routes(tool + np.array([0, 0.2, 0]), tool + np.array([0, 0.2, -0.2]))
    guidance = Guidance(franka, GuidanceSettings(), routes, 0.1)
    rows = guidance.sample(
        Stubborn(1), Observation(0, franka.home, {}, ""), np.random.default_rng(0)
    )
    first, last = (kinematics.tool_position(row) - tool for row in rows[[0, -1]])
    assert np.linalg.norm(first) < 0.03
    assert last[1] > 0.18


@pytest.mark.parametrize(("jump_rad", "is_slowed"), [(0.6, True), (2.0, False)])
def test_a_steered_jump_is_slowed_unless_it_suggests_a_wrong_action_space(
    franka, jump_rad, is_slowed
):
    class Twisting:
        def sample(self, seen, rng, guide=None):
            twisted = replace(seen, joints=seen.joints - jump_rad * np.eye(8)[6])
            return Stubborn(1).sample(twisted, rng, guide)

    tool = Kinematics(franka).tool_position(franka.home)
    guidance = Guidance(franka, GuidanceSettings(), straight_routes(tool, tool - 0.1), 0.1)
    rows = guidance.sample(
        Twisting(), Observation(0, franka.home, {}, ""), np.random.default_rng(0)
    )
    assert (abs(rows[0, 6] - franka.home[6]) <= franka.max_speed[6] * 0.1 + 1e-9) == is_slowed


def test_a_hand_that_is_stopped_just_above_the_grasp_closes_even_with_one_row_chunks(franka):
    class OneRow:
        def sample(self, seen, rng, guide=None):
            to_joints = ActionMap(seen.joints[None], np.full((1, 8), 0.2))
            velocity = guide(lambda chunk, time: -chunk / (1 - time), to_joints)
            return to_joints.joints(integrate(velocity, np.zeros((1, 8)), 2))

    tool = Kinematics(franka).tool_position(franka.home)
    routes = straight_routes(tool + np.array([0, 0, 0.2]), tool - np.array([0, 0, 0.035]))
    guidance, rng = Guidance(franka, GuidanceSettings(), routes, 0.1), np.random.default_rng(0)
    seen = (Observation(at * SECOND // 10, franka.home, {}, "") for at in range(25))
    openings = [guidance.sample(OneRow(), each, rng)[0, -1] for each in seen]
    assert (openings[15], openings[-1]) == (1, 0)


def test_the_tube_is_as_wide_as_the_waypoint_is_uncertain(franka):
    kinematics = Kinematics(franka)
    tool = kinematics.tool_position(franka.home)
    routes, seen = (
        straight_routes(tool, tool + np.array([0.15, 0, 0])),
        Observation(0, franka.home, {}, ""),
    )
    for sigma_m in (0.005, 0.01, 0.03):
        guidance = Guidance(
            franka, GuidanceSettings(tube_m=0.02), replace(routes, sigmas_m=(sigma_m, 0.01)), 0.1
        )
        end = kinematics.tool_position(
            guidance.sample(Stubborn(1), seen, np.random.default_rng(0))[-1]
        )
        assert np.linalg.norm(end - routes.paths[0, 0, -1]) == pytest.approx(2 * sigma_m, abs=0.002)


def test_temporal_ensembling_averages_the_chunks_that_cover_each_row(aloha):
    class Counting:
        value = 0.0

        def start(self, seed): ...

        def sample(self, observation, routes, corrected):
            self.value += 1
            return np.full((100, 14), self.value)

    settings = configure({"robot": "aloha", "policy.ensemble": True, "policy.ensemble_decay": 1.0})
    planner = Planner(aloha, settings, Counting())
    _, chunk = (planner.plan(Observation(s * SECOND, aloha.home, {}, "")) for s in (0, 1))
    assert chunk.nominal[[10, 90], 0] == pytest.approx([(1 + 2 / np.e) / (1 + 1 / np.e), 2])


class Aiming:
    """A flow that goes straight to each of `spots` in turn, one a chunk, and closes there."""

    def __init__(self, robot, spots):
        self.kinematics, self.spots = Kinematics(robot), iter(spots)

    def sample(self, seen, rng, guide=None):
        pose = self.kinematics.base_from_tool(seen.joints)
        pose[:3, 3] = next(self.spots)
        there = self.kinematics.reach(seen.joints, pose, steps=6)
        rows = np.vstack([np.linspace(seen.joints, there, 8), np.tile([*there[:-1], 0], (8, 1))])
        action_map = ActionMap(rows, np.full(rows.shape, 0.2))
        velocity = guide(lambda chunk, time: -chunk / (1 - time), action_map)
        return action_map.joints(integrate(velocity, np.zeros(rows.shape), 4))


@pytest.mark.parametrize(
    ("asides_m", "trusted"),
    [([0.05, 0.05, 0.05], True), ([0.05, -0.05, 0.05], False), ([0.2, 0.2, 0.2], False)],
    ids=["steady", "wavering", "elsewhere"],
)
def test_only_a_policy_that_keeps_naming_one_nearby_spot_takes_over(franka, asides_m, trusted):
    kinematics = Kinematics(franka)
    tool = kinematics.tool_position(franka.home)
    grasp = tool - np.array([0, 0, 0.1])
    spots = grasp + np.outer(asides_m, [0, 1, 0])
    guidance = Guidance(franka, GuidanceSettings(), straight_routes(tool, grasp), 0.1)
    policy, rng = Aiming(franka, spots), np.random.default_rng(0)
    for at in range(3):
        rows = guidance.sample(policy, Observation(at * SECOND // 4, franka.home, {}, ""), rng)
    end = kinematics.tool_position(rows[-1])
    assert guidance.trusted == trusted
    assert np.linalg.norm(end - (spots[-1] if trusted else grasp)) < (0.002 if trusted else 0.025)


@pytest.mark.parametrize("from_plan", [0, 3], ids=["kept", "spoken"])
def test_a_small_correction_leaves_the_grasp_where_the_policy_has_it(franka, from_plan):
    kinematics = Kinematics(franka)
    tool = kinematics.tool_position(franka.home)
    wrong, spot = tool - np.array([0, 0, 0.1]), tool + np.array([0, 0.05, -0.1])
    guidance = Guidance(franka, GuidanceSettings(), straight_routes(tool, wrong), 0.1)
    policy, rng = Aiming(franka, [spot] * 5), np.random.default_rng(0)
    for at in range(5):
        seen = Observation(at * SECOND // 4, franka.home, {}, "")
        rows = guidance.sample(policy, seen, rng, corrected=at >= from_plan)
    assert np.linalg.norm(kinematics.tool_position(rows[-1]) - spot) < 0.003


def test_an_idle_hand_keeps_its_squeeze_whatever_the_policy_says(aloha):
    tool, holding = Kinematics(aloha).tool_position(aloha.home, 1), aloha.home.copy()
    holding[6], squeezing = 0.6, np.where(np.arange(14) == 6, 0, aloha.home)
    routes = replace(straight_routes(tool, tool - 0.03), arm=1)
    seen = Observation(0, holding, {}, "", commanded=squeezing)
    guidance = Guidance(aloha, GuidanceSettings(), routes, 0.1)
    assert not guidance.sample(Stubborn(1), seen, np.random.default_rng(0))[:, 6].any()


@pytest.mark.parametrize(
    ("category", "end_moves_by"),
    [("pick-and-place", [0, 0, 0]), ("wipe", [0, 0, 1]), ("open", [1, 1, 1])],
)
def test_the_second_phase_starts_where_the_grasp_really_was(category, end_moves_by):
    grasp, off = np.array([0.5, 0, 0.05]), np.array([0.02, -0.03, 0.01])
    routes = replace(straight_routes(grasp + 0.2, grasp), category=category)
    tracker = tracker_for(routes)
    tracker.update(0, 0.0, grasp + off, (0.5, None), may_end=False)
    moved = tracker.paths()[0] - routes.paths[0, 1]
    np.testing.assert_allclose(moved[[0, -1]], [off, off * end_moves_by], atol=1e-12)


def test_the_second_arm_is_guided_while_the_first_is_held_still(aloha):
    kinematics = Kinematics(aloha)
    tool = kinematics.tool_position(aloha.home, 1)
    grasp = tool + np.array([-0.03, 0.03, -0.03])

    class Flailing:
        def sample(self, seen, rng, guide=None):
            return Stubborn(1).sample(replace(seen, joints=seen.joints + 0.1), rng, guide)

    guidance = Guidance(
        aloha, GuidanceSettings(), replace(straight_routes(tool, grasp), arm=1), 0.1
    )
    rows = guidance.sample(Flailing(), Observation(0, aloha.home, {}, ""), np.random.default_rng(0))
    np.testing.assert_array_equal(rows[-1, :7], aloha.home[:7])
    assert np.linalg.norm(kinematics.tool_position(rows[-1], 1) - grasp) < 0.025


@pytest.mark.parametrize(("method", "follows_the_demo"), [("replay", True), ("attract", False)])
def test_replay_follows_the_demo_with_no_policy_and_attract_ignores_it(
    franka, method, follows_the_demo
):
    tool = Kinematics(franka).tool_position(franka.home)
    detour = resample(tool + np.array([[0, 0, 0], [0, 0.1, 0], [0.1, 0, 0]]))
    settings = configure({"guidance.weight": 300}, method=method).guidance
    guidance = BASELINES[settings.baseline](
        franka, settings, Routes(np.array([[detour, detour]])), 0.1
    )
    policy = None if follows_the_demo else Stubborn(1)
    rows = guidance.sample(policy, Observation(0, franka.home, {}, ""), np.random.default_rng(0))
    x, y, _ = (tool_path(chain_of(franka), rows).positions - tool).max(axis=0)
    assert x > 0.005
    assert (y > 0.05) == follows_the_demo


def test_a_joint_is_not_steered_past_its_limit_and_the_tool_tilts_instead(franka):
    """The elbow is nearly folded, and the hand points away from a target that is nearer still."""
    joints = np.array([-0.38, -1.35, 0.65, -2.87, 0.55, 2.21, -0.64, 1.0])
    chain, target = chain_of(franka), np.array([0.26, 0.06, 0.24])
    rows, scale = np.tile(joints, (4, 1)), np.full((4, 8), 0.1)
    aim = np.tile(target, (4, 1)), np.full(4, np.nan), 0.0, np.ones(6)
    for _ in range(3):
        rows = rows - scale * descent(chain, rows, scale, aim, True)
    assert np.all((rows >= franka.lower - 1e-9) & (rows <= franka.upper + 1e-9))
    np.testing.assert_allclose(tool_path(chain, rows).positions, aim[0], atol=0.005)
