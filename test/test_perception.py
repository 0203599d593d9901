import shutil
from dataclasses import replace
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import transformers

from ragu_core.errors import InputError, RaguError
from ragu_core.perception import models
from ragu_core.perception.detector import Detector
from ragu_core.perception.locating import camera_locator
from ragu_core.perception.locator import NotFoundError
from ragu_core.perception.masking import robot_mask
from ragu_core.perception.scene import Perception
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import PerceptionSettings
from ragu_core.tasks.reading import read_task
from ragu_sim.configuration import configure

TASK = "put the banana in the bowl"
BOTH = ("external", "side")


@pytest.fixture(scope="module")
def perception(franka):
    settings = configure({"perception.cameras": "external, side"}).perception
    return Perception(franka, camera_locator(settings, franka), settings)


@pytest.fixture
def task(tasks):
    return tasks("franka/banana-in-bowl")


def views(task, cameras=("external",), **changes):
    return {
        camera: (replace(task.rgbd(camera), **changes), task.world.joints) for camera in cameras
    }


def look(perception, seen, text):
    return perception.look(read_task(text), seen, seen["external"][1])


def refresh(perception, scene, seen):
    return perception.refresh(scene, seen, seen["external"][1])


def assert_found(scene, task, within_m=0.025):
    grasp, release = scene.waypoints.points_m
    assert np.linalg.norm(grasp - task.banana_position()) < within_m
    assert np.linalg.norm((release - task.bowl_position())[:2]) < within_m
    assert 0.07 < release[2] < 0.14


@pytest.mark.parametrize(
    ("seed", "shift"), [(0, "none"), (1, "camera"), (2, "camera"), (3, "camera")]
)
def test_the_real_detector_finds_the_grasp_and_the_release(perception, task, seed, shift):
    task.reset(seed, shift)
    scene = look(perception, views(task), TASK)
    assert_found(scene, task)
    assert abs(np.cos(scene.waypoints.grasp_heading_rad - task.banana_yaw())) < 0.3


def test_the_mask_covers_the_robot_and_nothing_else(task, franka):
    task.reset(0, "camera")
    frame = task.rgbd("external")
    points = frame.calibration.unproject(frame.depth_m)
    mask = robot_mask(points, Kinematics(franka).capsules(task.world.joints))
    assert mask[(points[..., 2] > 0.1) & (np.abs(points[..., :2]).max(-1) < 1)].mean() > 0.999
    assert not mask[np.linalg.norm(points - task.banana_position(), axis=-1) < 0.05].any()


def test_what_is_not_there_is_not_found(perception, task):
    task.reset(0, "camera")
    with pytest.raises(NotFoundError, match="no cup found"):
        look(perception, views(task), "put the banana in the cup")
    with pytest.raises(NotFoundError, match="depth image shows nothing"):
        look(perception, views(task, depth_m=np.zeros((480, 640), "f4")), TASK)
    with pytest.raises(InputError, match="did you mean 'banana'"):
        look(perception, views(task), "put the bananna in the bowl")


def test_a_blocked_camera_is_survived(perception, task):
    task.reset(0, "camera-blocked")
    scene = look(perception, views(task, BOTH), TASK)
    assert_found(scene, task)
    assert [len(fix.sightings) for fix in scene.objects.values()] == [1, 1]


def test_views_that_agree_are_fused_and_one_that_does_not_is_dropped(perception, task):
    task.reset(1, "camera")
    seen = views(task, BOTH)
    frame, joints = seen["side"]
    bumped = frame.calibration.base_from_camera.copy()
    bumped[1, 3] += 0.1
    seen["bumped"] = (
        replace(frame, calibration=replace(frame.calibration, base_from_camera=bumped)),
        joints,
    )
    scene = look(perception, seen, TASK)
    assert_found(scene, task, within_m=0.015)
    assert {sighting.camera for sighting in scene.layout.found["banana"].sightings} == set(BOTH)


def test_two_cameras_with_no_depth_triangulate_less_surely_and_one_cannot(perception, task):
    task.reset(2, "camera")
    scene = look(perception, views(task, BOTH, depth_m=None), TASK)
    assert_found(scene, task, within_m=0.035)
    assert scene.waypoints.sigmas_m[0] > look(perception, views(task), TASK).waypoints.sigmas_m[0]
    with pytest.raises(NotFoundError, match="two cameras"):
        look(perception, views(task, depth_m=None), TASK)


def test_pointing_finds_what_no_detector_names(perception, task):
    task.reset(0, "camera")
    calibration = task.world.cameras.true_calibration("external", (640, 480))
    spot = np.array([0.75, 0.0, 0.0])
    (a, b), (c, d) = calibration.project(np.array([task.banana_position(), spot])).astype(int)
    scene = look(perception, views(task), f"put the thing at {a},{b} on the spot at {c}, {d}")
    np.testing.assert_allclose(scene.waypoints.points_m[0], task.banana_position(), atol=0.02)
    np.testing.assert_allclose(scene.waypoints.points_m[1], [0.75, 0, 0.035], atol=0.025)
    with pytest.raises(InputError, match="outside the image"):
        look(perception, views(task), "put the thing at 900,10 in the bowl")


def test_the_pool_is_warped_again_when_an_object_moves_and_only_then(perception, task):
    task.reset(0, "camera")
    scene = look(perception, views(task), TASK)
    assert refresh(perception, scene, views(task)) is scene
    away = task.banana_position() - task.bowl_position()
    task.world.data.joint("banana").qpos[:2] += 0.1 * away[:2] / np.linalg.norm(away[:2])
    task.world.refresh()
    scene = refresh(perception, scene, views(task))
    assert_found(scene, task)

    task.world.data.joint("banana").qpos[2] = -0.3
    task.world.refresh()
    lost = refresh(perception, scene, views(task))
    assert "no banana found" in lost.problem
    assert lost.waypoints.searching
    np.testing.assert_allclose(lost.waypoints.points_m[0], scene.first_seen_from_m)
    assert refresh(perception, lost, views(task)).waypoints is lost.waypoints


def test_a_moved_object_leaves_no_obstacle_behind_and_a_hidden_one_does(perception, task):
    def highest_m(scene, place):
        points = scene.layout.found.standing
        return points[np.linalg.norm(points[:, :2] - place[:2], axis=1) < 0.02, 2].max(initial=0)

    task.reset(0, "camera")
    scene, before = look(perception, views(task), TASK), task.banana_position().copy()
    assert highest_m(scene, before) > 0.02
    away = before - task.bowl_position()
    task.world.data.joint("banana").qpos[:2] += 0.15 * away[:2] / np.linalg.norm(away[:2])
    task.world.refresh()
    frame = task.rgbd("external")
    rim = scene.layout.found["bowl"].sightings[0].points
    (left, top), (right, bottom) = np.quantile(frame.calibration.project(rim), [0, 1], axis=0)
    frame.depth_m[int(top) : int(bottom), int(left) : int(right)] = 0
    scene = refresh(perception, scene, {"external": (frame, task.world.joints)})
    assert highest_m(scene, before) == 0
    assert highest_m(scene, rim[rim[:, 2].argmax()]) > 0.04


def test_a_detector_that_cannot_be_loaded_gives_one_line(tmp_path):
    transformers.BertConfig().save_pretrained(tmp_path)
    for name, cause in ((str(tmp_path), "another job"), (str(tmp_path / "nothing"), "nothing")):
        with pytest.raises(RaguError, match=f"^cannot load the detector .*{cause}[^\n]*$"):
            Detector(PerceptionSettings(detector=name))


def test_a_cache_with_no_vocabulary_is_completed_and_then_needs_no_network(
    tmp_path, monkeypatch, task
):
    name = "google/owlvit-base-patch32"
    whole = Path(huggingface_hub.snapshot_download(name, allow_patterns=["*.json", "*.txt"]))
    Detector(PerceptionSettings(detector=name))
    repository = tmp_path / whole.parents[1].name
    shutil.copytree(whole.parents[1] / "refs", repository / "refs")
    (partial := repository / "snapshots" / whole.name).mkdir(parents=True)
    for file in ("config.json", "preprocessor_config.json", "model.safetensors"):
        (partial / file).symlink_to(whole / file)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    models._load.cache_clear()
    Detector(PerceptionSettings(detector=name))

    models._load.cache_clear()
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    task.reset(0, "none")
    frame = task.rgbd("external")
    (found,) = Detector(PerceptionSettings(detector=name)).detect(frame.rgb, ["yellow banana"])
    banana = frame.calibration.project(task.banana_position())
    assert (found.box[:2] < banana).all()
    assert (banana < found.box[2:]).all()


def test_grounding_dino_scores_each_name_as_its_own_post_processing_does(tmp_path):
    small = {
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "hidden_size": 32,
        "intermediate_size": 32,
    }
    config = transformers.GroundingDinoConfig(
        backbone_config=transformers.SwinConfig(
            embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[2, 3, 4]
        ),
        text_config={"model_type": "bert", "vocab_size": 1100, **small},
        d_model=32,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        num_queries=10,
    )
    transformers.set_seed(0)
    model = transformers.GroundingDinoForObjectDetection(config).eval()
    # Grounding DINO knows BERT's punctuation by its place in the vocabulary.
    words = {"[PAD]": 0, "[UNK]": 100, "[CLS]": 101, "[SEP]": 102, "[MASK]": 103, ".": 1012}
    words |= {"toy": 1050, "duck": 1051, "tray": 1052}
    vocabulary = {f"[unused{at}]": at for at in range(1100) if at not in words.values()} | words
    processor = transformers.GroundingDinoProcessor(
        transformers.GroundingDinoImageProcessor(), transformers.BertTokenizer(vocab=vocabulary)
    )
    for part in (model, processor):
        part.save_pretrained(tmp_path)
    rgb = np.random.default_rng(0).integers(0, 256, (256, 320, 3), np.uint8)
    found = Detector(PerceptionSettings(detector=str(tmp_path), short_edge_px=256)).detect(
        rgb, ["toy duck", "tray"]
    )

    size = {"shortest_edge": 256, "longest_edge": 512}
    outputs = model(**processor(images=rgb, text="toy duck. tray.", size=size, return_tensors="pt"))
    (theirs,) = processor.post_process_grounded_object_detection(
        outputs, threshold=-1, target_sizes=[(256, 320)]
    )
    for detection, tokens in zip(found, ([1, 2], [4]), strict=True):
        scores = outputs.logits[0][:, tokens].sigmoid().amax(1).detach()
        assert detection.score == pytest.approx(scores.max().item(), abs=1e-5)
        box = theirs["boxes"][scores.argmax()].detach().numpy()
        np.testing.assert_allclose(detection.box, box.clip(0, [320, 256] * 2), atol=0.01)
