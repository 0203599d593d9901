from dataclasses import replace

import numpy as np
import pytest

from ragu_core.control.chunk import Chunk
from ragu_core.control.controller import Controller
from ragu_core.control.episode import Episode
from ragu_core.control.limiter import Limiter
from ragu_core.control.tick_counter import TickCounter
from ragu_core.errors import InputError, RaguError
from ragu_core.robot.description import load_robot
from ragu_core.settings import ControlSettings

TICK = 100_000_000


def assert_within_limits(robot, commands, scale=0.5, period_s=None, rounding=1e-11):
    """Differences of samples are no larger than the derivatives of the motion behind them."""
    commands, period_s = np.array(commands), period_s or robot.period_s
    lower, upper = np.minimum(robot.lower, commands[0]), np.maximum(robot.upper, commands[0])
    assert ((commands >= lower - rounding) & (commands <= upper + rounding)).all()
    limits = robot.max_speed, robot.max_acceleration, robot.safety.max_jerk
    for order, limit in enumerate(limits, start=1):
        largest = np.abs(np.diff(commands, order, axis=0)).max(axis=0, initial=0)
        assert (largest <= scale * limit * period_s**order + 2**order * rounding)[
            ~robot.is_gripper
        ].all(), order


def sweep(robot, observed_ns, start, speed=0.3):
    """A chunk that turns the first joint steadily."""
    rows = np.tile(robot.home, (17, 1))
    rows[:, 0] = start + speed * 0.1 * np.arange(17)
    return Chunk(observed_ns, observed_ns + TICK * np.arange(17), rows, np.zeros_like(rows))


def moving(robot):
    controller = Controller(robot, ControlSettings())
    controller.run(0)
    controller.set_joints(0, robot.home)
    controller.set_chunk(sweep(robot, 0, 0.0), 0)
    return controller


def play(controller, robot, ticks, sensing=True):
    commands = []
    for tick in ticks:
        commands.append(controller.tick(tick * TICK))
        if sensing:
            arm = controller.watchdog.measured[1] if commands[-1] is None else commands[-1]
            controller.set_joints((tick + 1) * TICK, arm)
    return commands


@pytest.mark.parametrize("name", ["franka", "aloha"])
def test_no_stream_of_targets_breaks_a_limit(name):
    robot, rng = load_robot(name), np.random.default_rng(0)
    limiter, commands = Limiter(robot, robot.home, 0.5, 0.5), [robot.home] * 2
    for _ in range(600):
        target = robot.home + rng.normal(0, 10.0 ** rng.integers(-2, 4), len(robot.home))
        for _ in range(rng.integers(1, 60)):
            commands.append(limiter.brake() if rng.random() < 0.02 else limiter.towards(target))
    assert_within_limits(robot, commands)
    assert np.ptp(np.array(commands)[:, 0]) > 0.99 * (robot.upper[0] - robot.lower[0])


def test_a_far_target_is_reached_without_overshoot_and_a_gentle_one_exactly(aloha):
    limiter, target = Limiter(aloha, aloha.home, 0.5, 0.5), aloha.home + 0.4 * ~aloha.is_gripper
    commands = np.array([limiter.towards(target) for _ in range(60)])
    assert (commands <= target + 1e-12).all()
    np.testing.assert_allclose(commands[-1], target)
    for tick in range(100):
        gentle = target - 0.2 * (1 - np.cos(tick / 20))
        np.testing.assert_allclose(limiter.towards(gentle), gentle, atol=1e-12)


def test_an_arm_that_starts_out_of_range_moves_only_towards_it(aloha):
    asleep = aloha.home.copy()
    asleep[1] = aloha.lower[1] - 0.2
    limiter = Limiter(aloha, asleep, 0.5, 0.5)
    assert limiter.brake()[1] == asleep[1]
    shoulder = np.array([limiter.towards(asleep - 1)[1] for _ in range(50)])
    assert (np.diff(shoulder) >= -1e-12).all()
    assert shoulder[0] - asleep[1] < 0.01


@pytest.mark.parametrize(("delay_ticks", "lag_rad"), [(0, 0.0), (3, 0.0), (3, 0.05), (1, 0.08)])
def test_the_arm_never_steps_back_or_stalls_at_a_join(franka, delay_ticks, lag_rad):
    controller, commands = moving(franka), []
    for tick in range(40):
        if tick % 4 == 0 and tick > delay_ticks + 1:
            seen = tick - delay_ticks
            controller.set_chunk(
                sweep(franka, seen * TICK, commands[seen - 1][0] - lag_rad), tick * TICK
            )
        commands += play(controller, franka, [tick])
    np.testing.assert_allclose(np.diff(np.array(commands)[1:, 0]), 0.03, atol=0.004)


def test_the_arm_holds_when_joint_states_stop_and_waits_for_a_new_plan(franka):
    controller = moving(franka)
    commands = play(controller, franka, range(3)) + play(
        controller, franka, range(3, 9), sensing=False
    )
    assert "joint state" in controller.holding
    controller.set_chunk(sweep(franka, 4 * TICK, 1.0), 9 * TICK)
    commands += play(controller, franka, range(9, 12))
    assert np.ptp(commands[7:], axis=0).max() == 0
    assert_within_limits(franka, commands)


def test_the_arm_holds_when_chunks_stop(franka):
    controller = moving(franka)
    commands = play(controller, franka, range(30))
    assert "chunk" in controller.holding
    assert commands[10][0] > 0.3
    assert np.ptp(commands[16:], axis=0).max() == 0


def test_late_reordered_and_future_chunks_are_dropped(franka):
    controller, untouched = moving(franka), moving(franka)
    for observed_ns in (-TICK, -100 * TICK, 100 * TICK):
        controller.set_chunk(sweep(franka, observed_ns, 0.0, speed=-1), 0)
    np.testing.assert_array_equal(
        play(controller, franka, range(5)), play(untouched, franka, range(5))
    )


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e300, 50.0])
def test_nonsense_is_refused(franka, value):
    controller, good = moving(franka), sweep(franka, TICK, 0.0)
    rows = good.nominal.copy()
    rows[5, 2] = value
    with pytest.raises(InputError):
        controller.set_chunk(replace(good, nominal=rows), TICK)
    with pytest.raises(InputError, match="fr3_joint3"):
        controller.set_joints(TICK, rows[5])


def test_after_a_stop_nothing_moves_until_a_resume_and_a_new_plan(franka):
    controller = moving(franka)
    stopped_at = play(controller, franka, range(3))[-1]
    controller.stop(3 * TICK)
    controller.set_chunk(sweep(franka, 3 * TICK, 0.1), 3 * TICK)
    braking, still, silence = play(controller, franka, range(3, 6))
    assert 0 < braking[0] - stopped_at[0] < 0.01
    assert np.array_equal(still, braking)
    assert silence is None
    controller.run(6 * TICK)
    controller.set_chunk(sweep(franka, 5 * TICK, 0.0), 6 * TICK)
    assert play(controller, franka, [6]) == [None]
    controller.set_chunk(sweep(franka, 7 * TICK, 0.1), 7 * TICK)
    assert play(controller, franka, [7])[0][0] > still[0]


def test_a_pause_holds_the_policys_motion_and_then_carries_on_from_there(franka):
    controller = moving(franka)
    commands = play(controller, franka, range(3))
    controller.set_chunk(replace(sweep(franka, 0, 0.0), paused_until_ns=6 * TICK), 3 * TICK)
    commands += play(controller, franka, range(3, 8))
    np.testing.assert_allclose(
        np.array(commands)[:, 0], 0.03 * np.array([1, 2, 3, 3, 3, 3, 4, 5]), atol=0.006
    )


def test_a_stop_is_latched_across_episodes():
    stopped = Episode().start("task", 0, 1).stop().finish()
    with pytest.raises(RaguError, match="resume"):
        stopped.start("task", 0, 2)
    assert stopped.resume(3).start("task", 0, 4).running


def test_missed_ticks_are_counted():
    counter = TickCounter(TICK)
    for tick in (0, 1.2, 2, 5, 6):
        counter.count(int(tick * TICK))
    assert (counter.ticks, counter.missed) == (5, 2)
