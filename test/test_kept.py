import json

import numpy as np
import pytest
from test_corrector import corrected

from orpa_core.correction.keeper import Keeper
from orpa_core.correction.kept import Kept
from orpa_core.feedback import Kind
from orpa_core.language import understand
from ragu_core.errors import InputError
from ragu_core.robot.description import load_robot

TASK = "put the banana in the bowl"
OFFSETS = np.array([[0.01, 0, -0.02, 0, 0, 0.1]])


def edited(robot, folder, old, new):
    """A user's copy of the robot, with one change to its YAML file or its URDF."""
    yaml, urdf = (file.read_bytes() for file in robot.files)
    assert old in yaml + urdf
    (folder / robot.files[1].name).write_bytes(urdf.replace(old, new))
    (folder / "copy.yaml").write_bytes(yaml.replace(b"../../urdf/", b"").replace(old, new))
    return load_robot(str(folder / "copy.yaml"))


@pytest.mark.parametrize(
    ("old", "new", "applies"),
    [
        (b"rate_hz", b"# lab 2\nrate_hz", True),
        (b"\n", b"\r\n", True),
        (b"max_jerk: 5000", b"max_jerk: 50\n", True),
        (b"deg: 180", b"deg: 90", False),
        (b"0.333", b"0.335", False),
    ],
)
def test_kept_corrections_follow_what_a_robots_files_mean(franka, tmp_path, old, new, applies):
    Kept(tmp_path, franka, "").save(TASK, OFFSETS)
    kept = Kept(tmp_path, edited(franka, tmp_path, old, new), "")
    np.testing.assert_array_equal(kept.load("Put the  banana in the bowl."), OFFSETS * applies)
    notice = Keeper(kept, corrected(franka), franka, "").next_episode(TASK)[1].reason
    assert ("apply: 1 cm away, 2 cm down" if applies else "do not apply") in notice


def test_they_belong_to_one_task_and_calibration_and_damage_is_named(franka, tmp_path):
    kept = Kept(tmp_path, franka, "monday")
    kept.save(TASK, OFFSETS)
    assert not kept.load("wipe it").any()
    assert not Kept(tmp_path, franka, "tuesday").load(TASK).any()
    next(tmp_path.glob("*.json")).write_text("{")
    with pytest.raises(InputError, match="forget"):
        Kept(tmp_path, franka, "monday").load(TASK)
    assert kept.forget(TASK)
    assert not kept.load(TASK).any()


def test_a_file_of_version_1_is_migrated_by_the_rig_that_it_was_kept_for(franka, aloha, tmp_path):
    entry = {"version": 1, "robot": "franka", "task": TASK, "calibration": ""}
    old = tmp_path / "e813a0015867ff47.json"  # its name in 0.1.0 and 0.2.0
    old.write_text(json.dumps(entry | {"offsets": OFFSETS.tolist()}))
    assert not Kept(tmp_path, aloha, "").load(TASK).any()
    assert old.exists()
    np.testing.assert_array_equal(Kept(tmp_path, franka, "").load(TASK), OFFSETS)
    assert not old.exists()
    np.testing.assert_array_equal(Kept(tmp_path, franka, "").load(TASK), OFFSETS)


def test_keep_saves_the_episode_just_ended_and_never_zeros(franka, tmp_path):
    kept, corrector = Kept(tmp_path, franka, ""), corrected(franka)
    kept.save(TASK, OFFSETS)
    keeper = Keeper(kept, corrector, franka, TASK)
    assert keeper.keep().kind == Kind.REFUSE
    corrector.start(keeper.next_episode(TASK)[0])
    corrector.hear(understand("reset"), 0)
    assert keeper.keep().kind == Kind.REFUSE
    np.testing.assert_array_equal(kept.load(TASK), OFFSETS)

    corrector.hear(understand("left 3 cm"), 0)
    corrector.start(keeper.next_episode("open the drawer")[0])
    assert "3 cm left, from the last episode" in str(keeper.keep())
    np.testing.assert_allclose(kept.load(TASK), [[0, 0.03, 0, 0, 0, 0]])
    assert not kept.load("open the drawer").any()
