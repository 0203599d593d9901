from contextlib import nullcontext

import numpy as np
import pytest

from ragu_core import api
from ragu_core.errors import InputError
from ragu_core.retrieval.obstacles import Obstacles
from ragu_core.retrieval.prune import BlockedError, dtw, prune
from ragu_core.retrieval.reach import Reach
from ragu_core.retrieval.routes import BLOCKED_M, Routes
from ragu_core.retrieval.warp import smoothed, warp
from ragu_tools.bench.prune import our_nearest, peer_nearest, random_paths

START = np.array([0.4, 0.0, 0.3])
WAYPOINTS = np.array([[0.6, 0.2, 0.02], [0.45, -0.2, 0.1]])


def test_warped_paths_run_through_the_waypoints_and_above_the_table(pool):
    warped = warp(pool.paths, START, WAYPOINTS, clearance_m=0.06)
    assert np.allclose(warped[:, :, -1], WAYPOINTS)
    assert np.allclose(warped[:, :, 0], [START, WAYPOINTS[0]])
    assert warped[..., 2].min() >= WAYPOINTS[0, 2] - 1e-9
    between = (np.linalg.norm(warped[:, 1, :, None, :2] - WAYPOINTS[:, :2], axis=-1) > 0.1).all(-1)
    assert warped[:, 1][between][:, 2].min() >= 0.16 - 1e-9


def test_a_scene_that_is_the_demos_own_turned_about_the_vertical_keeps_its_shape(pool):
    turn = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1.0]])
    moved = pool.paths[0] @ turn.T + [0.3, 0.1, 0.05]
    warped = warp(pool.paths[:1], moved[0, 0], moved[:, -1], clearance_m=0)
    np.testing.assert_allclose(warped[0, ..., :2], moved[..., :2], atol=1e-9)
    assert np.median(np.abs(warped[0] - moved)[..., 2]) < 1e-9


@pytest.mark.parametrize("waypoints", [WAYPOINTS, np.array([START, START])])
def test_a_demo_or_a_scene_with_no_sideways_travel_still_warps(waypoints):
    straight_down = np.tile(np.linspace([0, 0, 1.0], [0, 0, 0], 32), (1, 2, 1, 1))
    warped = warp(straight_down, START, waypoints, 0.06)
    assert np.isfinite(warped).all()
    assert np.allclose(warped[0, :, -1], waypoints)


def test_pruning_drops_the_detours(pool):
    paths = warp(pool.paths[:20], START, WAYPOINTS, 0.06)
    paths[:5, :, 8:24, 0] += 0.3
    kept = prune(Routes(paths, 0.5), 15)
    assert sorted(map(bytes, kept.paths)) == sorted(map(bytes, paths[5:]))
    assert kept.grasp_heading_rad == 0.5
    assert len(prune(Routes(paths[:1]), 8).paths) == 1


@pytest.mark.parametrize(("paths", "count"), [(5, 16), (300, 1), (2000, 16)])
def test_the_lower_bound_never_changes_the_answer(paths, count):
    candidates = random_paths(paths, seed=paths)
    assert our_nearest(candidates, count).tolist() == peer_nearest(candidates, count).tolist()


def test_a_chosen_reference_is_kept_first(pool):
    paths = warp(pool.paths, START, WAYPOINTS, 0.06)
    np.testing.assert_array_equal(prune(Routes(paths, reference=37), 4).paths[0], paths[37])


def test_smoothing_keeps_the_ends_and_straight_lines_and_flattens_a_zigzag():
    line = np.linspace(START, WAYPOINTS[0], 32)
    zigzag = line + 0.02 * np.sin(np.linspace(0, 10 * np.pi, 32))[:, None]
    np.testing.assert_allclose(smoothed(line, 0.06), line, atol=1e-12)
    np.testing.assert_allclose(smoothed(zigzag, 0.06)[[0, -1]], line[[0, -1]], atol=1e-12)
    assert np.abs(smoothed(zigzag, 0.06) - line).max() < 0.005


def test_a_stroke_stays_level_where_a_carry_rises(pool):
    level = WAYPOINTS * [1, 1, 0] + [0, 0, 0.02]
    np.testing.assert_allclose(warp(pool.paths, START, level, 0.06, lifts=False)[:, 1, :, 2], 0.02)


def test_pruning_drops_faulty_paths_but_never_all_of_them(pool):
    paths = warp(pool.paths[:10], START, WAYPOINTS, 0.06)
    kept = prune(Routes(paths, faults_m=np.array([0.05] * 8 + [0.021, 0.02])), 8)
    assert sorted(map(bytes, kept.paths)) == sorted(map(bytes, paths[8:]))


@pytest.mark.parametrize(("height_m", "blocked"), [(0.1, False), (0.5, True)])
def test_a_wall_that_no_path_clears_is_refused_and_the_tasks_own_objects_are_not(
    pool, height_m, blocked
):
    paths = warp(pool.paths, START, WAYPOINTS * [1, 1.5, 1], 0.06)
    wall = np.mgrid[0.45:1:0.004, -0.01:0.01:0.004, height_m : height_m + 1].reshape(3, -1).T
    tall_object = np.tile(paths[0, 0, -1] + [0, 0, 0.2], (9, 1))
    obstacles = Obstacles.seen(np.vstack([wall, tall_object]), 0.0)
    routes = Routes(paths, faults_m=BLOCKED_M * obstacles.blocked(paths))
    with pytest.raises(BlockedError, match="all 100 paths") if blocked else nullcontext():
        assert len(prune(routes, 8).paths) == 8


def test_the_api_keeps_a_pools_category_and_chooses_the_arm(aloha):
    waypoints = np.array([[0.2, 0.5, 0.02], [0.2, 0.7, 0.02]])
    routes = api.retrieve(api.pool_from("metaworld:sweep-into-v3"), aloha, aloha.home, waypoints)
    assert (routes.category, routes.arm) == ("wipe", 1)
    np.testing.assert_allclose(routes.paths[:, 1, :, 2], 0.02)


def test_reach_says_how_far_short_an_arm_falls(franka):
    near, far = Reach(franka).shortfalls(0, franka.home, np.array([[0.4, 0.4, 0.1], [1.4, 0, 0.3]]))
    assert near < 0.005
    assert 0.4 < far < 0.6


def test_the_arm_is_the_nearer_one_unless_only_the_other_reaches_both_waypoints(aloha):
    reach = Reach(aloha)
    left, right = (reach.tool(arm, aloha.home) for arm in (0, 1))
    behind_right = right + 2.2 * (right - left) + [0, 0.3, 0]
    assert reach.best_arm(aloha.home, np.array([left, right])) == 0
    assert reach.best_arm(aloha.home, np.array([right, left])) == 1
    assert reach.best_arm(aloha.home, np.array([0.6 * left + 0.4 * right, behind_right])) == 1


def test_a_larger_draw_holds_a_smaller_one_and_none_is_larger_than_the_pool(pool):
    np.testing.assert_array_equal(pool.drawn(10, 3).paths[:1], pool.drawn(1, 3).paths)
    assert pool.drawn(1, 3).index.demos != pool.drawn(1, 4).index.demos
    with pytest.raises(InputError, match="101 demos from a pool of 100"):
        pool.drawn(101, 0)


def test_the_distances_are_those_of_dynamic_time_warping_within_the_band():
    (reference, *paths), band = random_paths(4), 7
    for path, distance in zip(paths, dtw(np.array(paths), reference, band), strict=True):
        best = np.full((len(path) + 1, len(reference) + 1), np.inf)
        best[0, 0] = 0
        for i, j in np.ndindex(len(path), len(reference)):
            if abs(i - j) <= band:
                before = min(best[i, j], best[i + 1, j], best[i, j + 1])
                best[i + 1, j + 1] = before + ((path[i] - reference[j]) ** 2).sum()
        assert distance == pytest.approx(np.sqrt(best[-1, -1]))
