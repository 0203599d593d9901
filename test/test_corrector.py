import numpy as np
import pinocchio as pin
import pytest

from orpa_core.correction.corrector import Corrector
from orpa_core.feedback import Kind
from orpa_core.language import understand
from ragu_core.control.chunk import Chunk
from ragu_core.policies.interface import Observation
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import FeedbackSettings

SECOND = 10**9


def chunk_of(robot, rows=None):
    rows = np.tile(robot.home, (201, 1)) if rows is None else rows
    return Chunk(0, 50_000_000 * np.arange(len(rows)), rows, np.zeros_like(rows))


def corrected(robot, *texts, rows=None, estimator=None, **settings):
    corrector = Corrector(robot, FeedbackSettings(**settings), estimator)
    corrector.set_chunk(chunk_of(robot, rows))
    for text in texts:
        corrector.hear(understand(text), 0, Observation(0, robot.home, {}, ""))
    return corrector


def tool_shifts(robot, corrector, arm=0):
    chunk, position = corrector.corrected(), Kinematics(robot).tool_position
    pairs = zip(chunk.nominal, chunk.residual, strict=True)
    return np.array([position(row + residual, arm) - position(row, arm) for row, residual in pairs])


class Sure:
    cameras = ()

    def __init__(self, *offset):
        self.offset = np.array(offset)

    def remaining(self, situation):
        return self.offset - situation.offset


@pytest.mark.parametrize(
    "texts", [(), ("good",), ("don't go left",), ("left", "undo"), ("up", "left", "reset")]
)
def test_with_no_correction_in_force_the_residual_is_exactly_zero(franka, texts):
    assert not corrected(franka, *texts, estimator=Sure(*[0.03] * 6)).corrected().residual.any()


@pytest.mark.parametrize(
    ("name", "text", "arm", "in_base"),
    [
        # The Franka's operator faces it; ALOHA's stands with the left arm on their left.
        ("franka", "too left", 0, (0, 0.02, 0)),
        ("franka", "too far", 0, (0.02, 0, 0)),
        ("franka", "up 8 cm", 0, (0, 0, 0.08)),
        ("aloha", "left arm too left", 0, (0.02, 0, 0)),
        ("aloha", "right arm away 3 cm", 1, (0, 0.03, 0)),
    ],
)
def test_the_tool_moves_as_the_operator_sees_it_and_smoothly(name, text, arm, in_base):
    robot = load_robot(name)
    corrector = corrected(robot, text)
    shifts = tool_shifts(robot, corrector, arm)
    np.testing.assert_allclose(shifts[-1], in_base, atol=1e-3)
    assert not shifts[0].any()
    assert np.linalg.norm(np.diff(shifts, axis=0), axis=1).max() / 0.05 < 0.105
    assert not any(
        tool_shifts(robot, corrector, a).any() for a in range(len(robot.arms)) if a != arm
    )


def test_a_rotation_turns_the_tool_in_place(franka):
    chunk = corrected(franka, "clockwise 20 degrees").corrected()
    before, after = map(
        Kinematics(franka).base_from_tool, (franka.home, franka.home + chunk.residual[-1])
    )
    np.testing.assert_allclose(
        pin.log3(after[:3, :3] @ before[:3, :3].T), [0, 0, -0.349], atol=5e-3
    )
    np.testing.assert_allclose(after[:3, 3], before[:3, 3], atol=1e-3)


def test_a_flood_stops_at_the_cap_and_says_so(franka):
    corrector = corrected(franka, *["too low", "too left"] * 100)
    assert 0.098 < np.linalg.norm(tool_shifts(franka, corrector), axis=1).max() <= 0.1
    assert "cap" in corrected(franka, "up 10 cm").hear(understand("up"), 0).reason


def test_no_correction_pushes_the_fingertips_into_the_table(franka):
    kinematics, low = Kinematics(franka), franka.home
    for height in np.linspace(0.3, 0.02, 10):
        goal = kinematics.base_from_tool(franka.home)
        goal[2, 3] = height
        low = kinematics.reach(low, goal)
    shifts = tool_shifts(franka, corrected(franka, "down 8 cm", rows=np.tile(low, (201, 1))))
    assert -0.02 < shifts[-1, 2] < -0.01


def test_with_no_arm_named_it_is_the_one_that_is_working(aloha, franka):
    def answer(*moving_joints):
        rows = np.tile(aloha.home, (201, 1))
        rows[:, list(moving_joints)] += np.linspace(0, 2, 201)[:, None]
        return corrected(aloha, rows=rows).hear(understand("up"), SECOND)

    assert (answer(0).arm, answer(7).arm) == ("left", "right")
    assert "both arms are working" in answer(0, 7).reason
    assert "no left arm" in corrected(franka).hear(understand("left arm up"), 0).reason


def test_an_estimator_sizes_a_bare_word_but_never_overrules_the_operator(franka):
    def offset(text):
        return corrected(franka, text, estimator=Sure(0.03, 0.045, 0.5, 0, 0, 0)).offsets.goal[
            0, :3
        ]

    assert offset("too right") == pytest.approx([0, 0.045, 0])
    assert offset("too left") == pytest.approx([0, -0.01, 0])
    assert offset("too low") == pytest.approx([0, 0, 0.06])
    assert offset("left 2 cm") == pytest.approx([0, 0.02, 0])
    assert offset("a bit left") == pytest.approx([0, 0.01, 0])


@pytest.mark.parametrize(
    ("texts", "needed_once_held", "left"),
    [
        (("left",), 0.0, 0.0),
        (("left",), 0.03, 0.03),
        (("left",), 0.08, 0.03),
        (("left",), -0.05, 0.0),
        (("left", "good"), 0.0, 0.03),
        (("left 3 cm",), 0.0, 0.03),
    ],
)
def test_after_the_grasp_a_correction_can_only_be_withdrawn(franka, texts, needed_once_held, left):
    rows, estimator = np.tile(franka.home, (201, 1)), Sure(0, 0.03, 0, 0, 0, 0)
    rows[20:, -1] = 0
    corrector = corrected(franka, *texts, rows=rows, estimator=estimator)
    estimator.offset = np.array([0.02, needed_once_held, 0, 0, 0, 0])
    for now_ns in range(0, 6 * SECOND, SECOND // 5):
        corrector.review(now_ns, Observation(now_ns, franka.home, {}, ""))
    assert corrector.offsets.goal[0] == pytest.approx([0, left, 0, 0, 0, 0])


def test_close_now_overrides_the_policy_until_it_agrees(franka):
    rows = np.tile(franka.home, (201, 1))
    rows[40:, -1] = 0
    corrector = corrected(franka, "wait", rows=rows)
    assert corrector.corrected().paused_until_ns == 2 * SECOND
    assert corrector.hear(understand("close now"), 0).kind == Kind.CLOSE
    corrector.review(SECOND, None)
    chunk = corrector.corrected()
    assert (chunk.nominal + chunk.residual)[:, -1].max() <= 0
    assert chunk.paused_until_ns == 0
    corrector.review(3 * SECOND, None)
    assert not corrector.corrected().residual.any()


def test_on_a_humanoid_a_word_moves_the_whole_hand_and_only_its_own_arm():
    robot = load_robot("gr1")
    corrector = corrected(robot, "left arm up 3 cm", "left hand close")
    left, chunk = robot.arms[0], corrector.corrected()
    assert (chunk.nominal + chunk.residual)[
        -1, [left.gripper_index, *left.finger_indices]
    ].max() <= 0
    np.testing.assert_allclose(tool_shifts(robot, corrector)[-1], [0, 0, 0.03], atol=1e-3)
    assert not tool_shifts(robot, corrector, arm=1).any()


def test_undo_takes_back_the_last_correction_of_the_arm_that_is_named(aloha):
    corrector = corrected(aloha, "left arm up 1 cm", "right arm up 2 cm", "right arm left 1 cm")
    assert str(corrector.hear(understand("left arm undo"), 0)) == "left arm: undo: 1 cm down"
    assert corrector.hear(understand("left arm undo"), 0).kind == Kind.REFUSE
    assert str(corrector.hear(understand("undo"), 0)) == "right arm: undo: 1 cm right"
    np.testing.assert_allclose(corrector.offsets.goal[:, :3], [[0, 0, 0], [0, 0, 0.02]])


def test_a_turn_that_a_joint_limit_cuts_short_is_reported_as_it_is_made(franka):
    rows = np.tile(franka.home, (201, 1))
    rows[:, 6] = franka.upper[6] - 0.2
    reply = corrected(franka, rows=rows).hear(understand("clockwise 25 degrees"), 0)
    assert -0.3 < reply.rotation_rad[2] < -0.1
    assert "cut short" in str(reply)
