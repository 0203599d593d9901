import csv
import json
import math

import numpy as np
import pytest

from orpa_core.feedback import Kind
from orpa_core.language import understand, understand_urgent
from orpa_core.language.repeats import Repeats


@pytest.mark.parametrize(
    ("text", "centimetres"),
    [
        ("too left", (0, -2, 0)),
        ("too right", (0, 2, 0)),
        ("too high", (0, 0, -2)),
        ("too low", (0, 0, 2)),
        ("too far", (-2, 0, 0)),
        ("too close", (2, 0, 0)),
        ("  TOO-LEFT!! ", (0, -2, 0)),
        ("go left", (0, 2, 0)),
        ("right", (0, -2, 0)),
        ("way too far to the left", (0, -4, 0)),
        ("you're a bit left of the cube", (0, -1, 0)),
        ("not high enough", (0, 0, 2)),
        ("not far enough left", (0, 2, 0)),
        ("not so low", (0, 0, 2)),
        ("a bit high", (0, 0, -1)),
        ("less left", (0, -2, 0)),
        ("further left", (0, 2, 0)),
        ("come towards me", (-2, 0, 0)),
        ("3 cm too high", (0, 0, -3)),
        ("up 2cm left 5mm", (0, 0.5, 2)),
        ("0,5 cm forward", (0.5, 0, 0)),
        ("half an inch down", (0, 0, -1.27)),
        ("too low, go up 1 cm", (0, 0, 1)),
        ("too far and too high", (-2, 0, -2)),
        ("no, lower the gripper", (0, 0, -2)),
        ("could you move it left?", (0, 2, 0)),
        ("move up right now", (0, 0, 2)),
    ],
)
def test_corrections(text, centimetres):
    feedback = understand(text)
    assert feedback.kind == Kind.CORRECT
    assert 100 * np.array(feedback.translation_m) == pytest.approx(centimetres)
    assert feedback.rotation_rad == (0, 0, 0)


@pytest.mark.parametrize(
    ("text", "degrees"),
    [
        ("rotate clockwise 15 degrees", (0, 0, -15)),
        ("turn left", (0, 0, 10)),
        ("too counter-clockwise", (0, 0, -10)),
        ("rotated too far left", (0, 0, -10)),
        ("tilt forward a bit", (0, 5, 0)),
        ("roll right 20°", (20, 0, 0)),
    ],
)
def test_rotations(text, degrees):
    feedback = understand(text)
    assert np.degrees(feedback.rotation_rad) == pytest.approx(degrees)
    assert feedback.translation_m == (0, 0, 0)


@pytest.mark.parametrize(
    ("text", "kind", "arm"),
    [
        ("left arm right", Kind.CORRECT, "left"),
        ("move the right gripper to the left", Kind.CORRECT, "right"),
        ("That\u2019s right.", Kind.GOOD, None),
        ("undo that", Kind.UNDO, None),
        ("reset all corrections", Kind.RESET, None),
        ("close now", Kind.CLOSE, None),
        ("open the left gripper", Kind.OPEN, "left"),
        ("wait!", Kind.WAIT, None),
        ("keep", Kind.KEEP, None),
        ("carry on", Kind.RESUME, None),
        ("go left, no, STOP", Kind.STOP, None),
        ("don't stop", Kind.STOP, None),
        ("stooop", Kind.STOP, None),
        pytest.param("x" * 10**6 + " stop", Kind.STOP, None, id="long"),
    ],
)
def test_other_kinds_and_arms(text, kind, arm):
    feedback = understand(text)
    assert (feedback.kind, feedback.arm) == (kind, arm)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "?",
            "to left",
            "don't go left",
            "never go up",
            "no left",
            "not left",
            "not too high",
        ),
        *("left right", "too high and left", "go right now", "back up", "is it too left?"),
        *("up nan cm", "up inf cm", "up -2 cm", "up 1e3 cm", "up 3 m", "up 5", "up 0 cm"),
        *("up 1,500 mm", "up 2-3 cm", "up 10 degrees", "turn 2 cm left", "up \0", "2 cm"),
        *("I left my keys", "the cube is left", "to your left", "left arm up and right arm down"),
        pytest.param("left " * 200_000, id="long"),
    ],
)
def test_what_is_in_doubt_moves_nothing_and_says_why(text):
    feedback = understand(text)
    assert feedback.kind == Kind.REFUSE
    assert feedback.reason
    assert not any([*feedback.translation_m, *feedback.rotation_rad])


ALARMS = """whoa; Woah!; whoa whoa whoa; no no no; NO!; no, no; nooo; nonono; don't move;
    DO NOT MOVE; dont move it; stpo; sotp; stp; tsop; srop; s t o p; hlat; freez; watch out; oh no;
    careful!; help; ouch; aaah; it's going to hit; turn it off; e-stop;
    that's enough; hey, don't"""
PAUSES = """wait wait; wait, wait, wait!; hold it; hold it right there; hold still; stay there;
    hang on hang on; one sec"""
PRAISE = """that's the right way; it's going the right way; it's just right; that's about right;
    you're right; go ahead; go right ahead; right away; right, right; ok right; yeah, right;
    right then; right you are; it is right; that's close; still right; right over it; right on;
    all right; good, right; the right one; spot on; right back; go up, right; about right"""


def phrases(text):
    return [phrase.strip() for phrase in text.split(";")]


@pytest.mark.parametrize("text", phrases(ALARMS))
def test_a_cry_of_alarm_stops(text):
    assert understand(text).kind == understand_urgent(text).kind == Kind.STOP


@pytest.mark.parametrize("text", phrases(PAUSES))
def test_a_request_to_hold_still_pauses(text):
    assert understand(text).kind == Kind.WAIT


@pytest.mark.parametrize("text", phrases(PRAISE))
def test_praise_and_fillers_neither_move_nor_stop_the_arm(text):
    assert understand(text).kind in (Kind.GOOD, Kind.RESUME, Kind.REFUSE)


@pytest.mark.parametrize(
    ("text", "centimetres"),
    [
        ("Right, go up", (0, 0, 2)),
        ("right go up a bit", (0, 0, 1)),
        ("All right. Lower.", (0, 0, -2)),
        ("go ahead and move left", (0, 2, 0)),
        ("right, 3 cm", (0, -3, 0)),
        ("no, right", (0, -2, 0)),
        ("right and up", (0, -2, 2)),
        ("it's a bit right", (0, 1, 0)),
        ("half a cm right", (0, -0.5, 0)),
    ],
)
def test_right_is_a_direction_only_where_it_is_meant_as_one(text, centimetres):
    assert 100 * np.array(understand(text).translation_m) == pytest.approx(centimetres)


def test_only_the_word_resume_clears_a_stop():
    said = ("Resume, please", "keep going", "go on", "continue", "go ahead")
    assert [understand_urgent(text).clears_stop for text in said] == [True, *[False] * 4]
    assert understand_urgent("go left") is None


def test_no_jumble_of_known_words_crashes_or_exceeds_one_corrections_limit():
    words = "too not left right far high close up back enough a bit 2 cm 9 degrees and , turn go to"
    rng, corrections = np.random.default_rng(0), 0
    for _ in range(5000):
        feedback = understand(" ".join(rng.choice(words.split(), rng.integers(1, 7))))
        assert max(map(abs, feedback.translation_m)) <= 0.1
        assert max(map(abs, feedback.rotation_rad)) <= math.radians(45)
        corrections += feedback.kind == Kind.CORRECT
    assert corrections > 100


def test_the_labelled_sample(real_data):
    with (real_data / "feedback_phrases.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            feedback = understand(row["text"])
            signs = [int(row[axis] or 0) for axis in "xyz"]
            assert (feedback.kind.value, feedback.arm or "") == (row["kind"], row["arm"]), row
            assert np.sign(feedback.translation_m).tolist() == signs, row


def test_a_steady_stream_counts_once():
    repeats = Repeats(window_s=1.5)
    heard = [repeats.is_repeat("too left", second * 10**9) for second in (0, 1, 2, 3, 6)]
    assert heard == [False, True, True, True, False]


def test_a_dry_run_prints_the_meaning(ragu):
    said = json.loads(ragu("say", "too left", "--dry-run", "--json").stdout)
    assert (said["kind"], said["arm"], said["translation_m"]) == ("correct", None, [0, -0.02, 0])
    assert ragu("say", "what time is it", "--dry-run").returncode == 2
