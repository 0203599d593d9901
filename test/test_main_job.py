"""The main job, from a user's own parts and with default settings, on the stand-in Franka.

The policy is a shrunk SmolVLA with random weights, so it is guidance that takes the tool to the
object. The camera shows one frame throughout, so the object is never lifted.
The episode waits to be confirmed, as on hardware, and that replays too.
"""

import json
import os

import numpy as np
import pytest
from bench_rig import on_the_bench, rig_file
from PIL import Image
from test_cameras import write_calibration
from test_formats import table
from tiny_models import smolvla_fine_tune

from ragu_core.files import cache_folder
from ragu_core.robot.kinematics import Kinematics
from ragu_nodes import messages, topics

pytestmark = pytest.mark.live


def assert_arrives_and_replays(ragu, robot, folder, frame, demonstrations, task, grasp_m, **more):
    checkpoint = smolvla_fine_tune(folder / "policy", robot, ("external",))
    built = ragu("pool", "build", demonstrations, "-o", folder / "demos.pool")
    assert built.returncode == 0, built.stderr
    pose = np.array(json.loads((frame / "frame.json").read_text())["base_from_camera"])
    write_calibration(folder / "scene.calib", pose, frame="scene_color_optical_frame")
    scene = {"preset": "realsense", "prefix": "/scene/camera", "calibration": "scene.calib"}
    changes = {
        "task": task,
        "rig": rig_file(folder, external=scene),
        "record": str(folder / "bag"),
        "retrieval.pool": str(folder / "demos.pool"),
        "policy.checkpoint": str(checkpoint),
        "policy.actions": "relative",
        **more,
    }
    kinematics, offsets_m = Kinematics(robot), []

    def measure(message):
        if message.header.frame_id == topics.HARDWARE_FRAME:
            offsets_m.append(kinematics.tool_position(messages.to_joints(robot, message)) - grasp_m)

    with on_the_bench(["photo", str(frame)], changes) as rig:
        topics.JOINT_STATES.subscribe(rig.watcher.client.node, measure)
        rig.begin()
        rig.until(lambda: offsets_m and np.linalg.norm(offsets_m[-1]) < 0.03, 60)
        rig.watcher.must("done")
        rig.watcher.wait(1)
        rig.assert_sent_within_limits()
        commands = len(rig.watcher.commands())
    assert np.linalg.norm(offsets_m[0]) > 0.2
    assert any(episode.unconfirmed for episode in rig.watcher.seen[topics.EPISODE])
    assert (cache_folder() / "found.png").stat().st_mtime > checkpoint.stat().st_mtime

    replayed = ragu("replay", folder / "bag", "--json")
    assert replayed.returncode == 0, replayed.stderr
    result = json.loads(replayed.stdout)
    assert result["commands"] == commands > 10
    assert not result["notes"]
    assert result["max_command_error_rad"] < 1e-9


@pytest.mark.parametrize(
    ("name", "thing", "destination"),
    [
        ("m2t2_1", "mustard bottle", "in the bowl"),
        ("m2t2_0", "mustard bottle", "in the bowl"),
        ("m2t2_2", "red jello box", "on the fruit snacks box"),
        ("m2t2_3", "granola bars box", "in the bowl"),
    ][: None if os.environ.get("RAGU_TEST_ALL_FRAMES") else 1],
)
def test_on_a_real_frame_with_droids_episodes(
    ragu, franka, real_data, tmp_path, name, thing, destination
):
    frame = real_data / "real_frames" / name
    objects = json.loads((frame / "frame.json").read_text())["objects"]
    label = next(each for each in objects if each["words"] == thing)
    # The fingers reach 4.5 cm down, so a tall object is held above its middle.
    grasp_m = [*label["grasp"][:2], max(label["grasp"][2], label["top_m"] - 0.045)]
    task = f"put the {thing} {destination}"
    assert_arrives_and_replays(
        ragu, franka, tmp_path, frame, real_data / "droid_sample", task, grasp_m
    )


@pytest.mark.extra
def test_on_a_rendered_frame_with_a_table_of_demonstrations(ragu, franka, tasks, tmp_path):
    scene, folder = tasks("franka/banana-in-bowl"), tmp_path / "frame"
    scene.reset(0)
    camera = scene.depth_cameras[0]
    frame = scene.rgbd(camera)
    true = scene.world.cameras.true_calibration(camera, frame.rgb.shape[1::-1])
    folder.mkdir()
    Image.fromarray(frame.rgb).save(folder / "color.jpg", quality=95)
    millimetres = (1000 * frame.depth_m).clip(0, 65535).astype(np.uint16)
    Image.fromarray(millimetres).save(folder / "depth.png")
    described = {
        "K": true.intrinsics.tolist(),
        "base_from_camera": true.base_from_camera.tolist(),
        "joints": scene.world.joints.tolist(),
    }
    (folder / "frame.json").write_text(json.dumps(described))
    table(tmp_path / "demos")
    banana_m = scene.world.data.body("banana").xpos.copy()
    task = "put the banana in the bowl"
    # The default detector does not know the rendered bowl.
    detr = {"detector": "facebook/detr-resnet-50", "short_edge_px": 400, "min_score": 0.5}
    assert_arrives_and_replays(
        ragu, franka, tmp_path, folder, tmp_path / "demos", task, banana_m, perception=detr
    )
