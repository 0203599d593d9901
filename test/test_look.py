import json
import shutil

import numpy as np
import pytest
from PIL import Image

TASK = "put the banana in the bowl"


def save_frame(folder, frame, joints=None):
    folder.mkdir()
    Image.fromarray(frame.rgb).save(folder / "color.png")
    millimetres = (1000 * frame.depth_m).clip(0, 65535).astype(np.uint16)
    Image.fromarray(millimetres).save(folder / "depth.png")
    entry = {
        "K": frame.calibration.intrinsics.tolist(),
        "base_from_camera": frame.calibration.base_from_camera.tolist(),
        "joints": joints.tolist(),
    }
    (folder / "frame.json").write_text(json.dumps(entry))
    return folder


@pytest.fixture
def scene(tasks):
    (task := tasks("franka/banana-in-bowl")).reset(0, "none")
    return task


@pytest.fixture
def folder(scene, tmp_path):
    return save_frame(tmp_path / "frame", scene.rgbd("external"), scene.world.joints)


def pixel_of(scene, point):
    column, row = scene.rgbd("external").calibration.project(np.array(point)).astype(int)
    return f"{column},{row}"


def look(ragu, *arguments):
    result = ragu("look", *arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_with_no_source_it_reads_the_words_and_a_refusal_is_no_failure(ragu):
    two = "pick up the black bowl on the stove and put it next to the plate, then turn on the stove"
    first, second = look(ragu, "--task", two, "--task", "banana")["tasks"]
    move, alone = first["steps"]
    assert (first["refused"], move["skill"], alone["skill"]) == (None, "pick-and-place", "policy")
    assert (move["object"], move["relation"]) == ("black bowl on the stove", "next-to")
    assert move["object_m"] is move["destination_m"] is None
    assert second["refused"]


def test_it_finds_what_is_named_or_pointed_at_and_draws_it(ragu, scene, folder, tmp_path):
    bowl, spot = pixel_of(scene, scene.bowl_position()), pixel_of(scene, [0.75, 0, 0])
    tasks = (
        f"put the banana in the thing at {bowl}",
        f"put the thing at {pixel_of(scene, scene.banana_position())} on the thing at {spot}",
        f"put the hammer in the thing at {bowl}",
        "put the thing at 900,10 on the spot at 5,5",
    )
    found = look(ragu, folder, *(f"--task={task}" for task in tasks), "-o", tmp_path / "seen.png")
    named, pointed, absent, outside = found["tasks"]
    for task in (named, pointed):
        assert task["refused"] is None
        assert np.linalg.norm(task["steps"][0]["object_m"] - scene.banana_position()) < 0.025
    rim_m = named["steps"][0]["destination_m"]
    np.testing.assert_allclose(rim_m[:2], scene.bowl_position()[:2], atol=0.025)
    np.testing.assert_allclose(pointed["steps"][0]["destination_m"], [0.75, 0, 0], atol=0.025)
    assert absent["refused"].startswith("no hammer found")
    assert "point at it" in absent["refused"]
    assert "outside the image" in outside["refused"]
    assert Image.open(tmp_path / "seen.png").height > 4 * 480


def test_an_object_shown_once_is_found_after_it_and_the_camera_have_moved(
    ragu, scene, folder, tmp_path
):
    at = pixel_of(scene, scene.bowl_position())
    shown = look(ragu, folder, "--remember", "The Gizmo", "--at", at, "-o", tmp_path / "cut.png")
    assert (shown["remembered"], shown["pictures"]) == ("gizmo", 1)
    assert look(ragu, tmp_path / "cut.png", "--remember", "widget")["pictures"] == 1
    scene.reset(1, "camera")
    later = save_frame(tmp_path / "later", scene.rgbd("external"), scene.world.joints)
    tasks = (f"--task=put the {name} on the spot at 320,400" for name in ("gizmo", "widget"))
    for task in look(ragu, later, *tasks)["tasks"]:
        middle_m = task["steps"][0]["object_m"]
        np.testing.assert_allclose(middle_m[:2], scene.bowl_position()[:2], atol=0.03)
    assert look(ragu, "--forget", "gizmo") == {"forgotten": "gizmo"}
    assert "holds widget" in ragu("look", "--forget", "gizmo").stderr


def test_a_blank_or_all_hole_frame_is_refused_and_a_4k_one_is_answered(ragu, scene, folder):
    def answer(task):
        return look(ragu, folder, "--task", task)["tasks"][0]

    colour, depth = (Image.open(folder / name).copy() for name in ("color.png", "depth.png"))
    at = pixel_of(scene, scene.banana_position())
    Image.fromarray(np.zeros((480, 640), np.uint16)).save(folder / "depth.png")
    assert (
        "depth image has almost nothing"
        in answer(f"put the thing at {at} on the spot at 9,9")["refused"]
    )
    Image.new("RGB", (640, 480)).save(folder / "color.png")
    assert answer(TASK)["refused"].startswith("no banana found")

    colour.resize((3840, 2880)).save(folder / "color.png", compress_level=0)
    depth.resize((3840, 2880), Image.NEAREST).save(folder / "depth.png", compress_level=0)
    entry = json.loads((folder / "frame.json").read_text())
    entry["K"] = (np.array([[6, 0, 2.5], [0, 6, 2.5], [0, 0, 1]]) @ entry["K"]).tolist()
    (folder / "frame.json").write_text(json.dumps(entry))
    at = ",".join(str(6 * int(value)) for value in at.split(","))
    (step,) = answer(f"put the thing at {at} on the spot at 1920,2400")["steps"]
    assert np.linalg.norm(step["object_m"] - scene.banana_position()) < 0.025


def test_bad_input_gives_one_line(ragu, folder, tmp_path):
    def refusal(*arguments, code=2):
        result = ragu("look", *arguments)
        assert (result.returncode, result.stderr.count("\n")) == (code, 1), result.stderr
        return result.stderr

    assert "there is no" in refusal(tmp_path / "nowhere", "--task", TASK)
    assert ".png or .jpg" in refusal(folder, "--task", TASK, "-o", tmp_path / "seen.doc")
    assert "lies in the input" in refusal(folder, "--task", TASK, "-o", folder / "color.png")
    assert "--at a pixel" in refusal(folder, "--remember", "gizmo")
    assert "one name" in refusal(folder, "--remember", "cup on the left", "--at", "5,5")
    missing = f"--set=perception.segmenter={tmp_path / 'nothing'}"
    assert "cannot load the segmenter" in refusal(folder, "--task", TASK, missing, code=1)
    damaged = f"--set=perception.remembered={folder / 'depth.png'}"
    assert "is damaged" in refusal(folder, "--task", TASK, damaged)
    shutil.copy(folder / "color.png", folder / "depth.png")
    assert "16-bit" in refusal(folder, "--task", TASK)
    (folder / "frame.json").write_text('{"K": [1, 2]}')
    assert "K must be 9" in refusal(folder, "--task", TASK)
