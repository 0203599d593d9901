import array
import ast

import pytest
from conftest import ROOT

from ragu_core.configuration import shipped_names
from ragu_core.errors import InputError
from ragu_sim.configuration import configure
from ragu_sim.tasks.catalogue import TASKS
from ragu_tools.eval.statistics import paired_difference95, wilson95
from ragu_tools.settings_page import page


def test_later_layers_override_earlier_ones(tmp_path):
    (file := tmp_path / "my.yaml").write_text(
        "guidance: {weight: 3, tube_m: 0.05}\nsim.shift: none"
    )
    settings = configure({"guidance.tube_m": "0.01"}, method="ragu-paper", file=file)
    guidance = settings.guidance
    assert (guidance.baseline, guidance.weight, guidance.tube_m) == ("ragu-paper", 3, 0.01)
    assert (settings.sim.shift, settings.policy.checkpoint) == ("none", "bundled:franka")


@pytest.mark.parametrize(
    ("name", "written", "one_line"),
    [
        ("only", "[policy, control]", "policy,control"),
        ("perception.cameras", "[front, side]", "front,side"),
        ("policy.cameras", "{observation.images.top: front}", "observation.images.top=front"),
        ("policy.cameras", "{base: front, wrist: none}", "base=front,wrist=none"),
        ("policy.cameras", "{}", ""),
        ("control.workspace_m", "[[0.2, -1, 0], [0.7, 1, 0.6]]", "0.2,-1,0,0.7,1,0.6"),
        ("retrieval.pool", "[mine.pool, 'metaworld:a,b']", "mine.pool;metaworld:a,b"),
    ],
)
def test_a_list_or_a_map_means_the_same_as_its_one_line(tmp_path, name, written, one_line):
    (file := tmp_path / "my.yaml").write_text(f"{name}: {written}")
    settings = configure({}, file=file)
    assert settings == configure({name: one_line}) == configure({name: written})
    assert settings.flat()[name] == one_line


def test_arrays_and_maps_arrive_as_ros_gives_them():
    box = array.array("d", [0.2, -0.5, 0.0, 0.7, 0.5, 0.6])
    settings = configure({"control.workspace_m": box, "policy.cameras.base": "front"})
    assert settings.control.workspace() == ([0.2, -0.5, 0.0], [0.7, 0.5, 0.6])
    assert settings.policy.camera_map() == {"base": "front"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_reads_like_a_clean_one(tmp_path, encoding):
    text = "\r\n# mine\r\ncontrol:\r\n\r\nguidance:\r\n  tube_m: 3e-2  \r\n  enabled: Yes\r\n"
    (file := tmp_path / "my.yaml").write_bytes(text.encode(encoding))
    assert configure({}, file=file) == configure({"guidance.tube_m": 0.03})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("guidance: {tube: 0.1}", "did you mean 'guidance.tube_m'"),
        ("guidence: {weight: 1}", "did you mean 'guidance.weight'"),
        ("guidance: {tube_m: 5}", "guidance.tube_m: Input should be less than"),
        ("guidance: {tube_m: .nan}", "guidance.tube_m"),
        ("guidance:\n  tube_m: 0,03", "0,03"),
        ("guidance: {weight: on}", "cannot be true"),
        ("rig: [one, two]", "it must be text"),
        ("perception: {cameras: {front: side}}", "takes a list"),
        ("perception: {cameras: [front, null]}", "holds an empty entry"),
        ("control: {workspace_m: [[0, 0, 0], [1, 1]]}", "six numbers"),
        ("task: no-such-steps.yaml", "cannot read no-such-steps.yaml"),
        ("task: a\ntask: b", "'task' appears twice"),
        ("guidance: {weight: 1}\nguidance.weight: 2", "set twice"),
        ("a: &a [1]\nb: *a", "aliases"),
        ("- 1", "expected `key: value`"),
        ("task: !!python/object/apply:os.getcwd []", "as YAML"),
        pytest.param("[" * 5000, "as YAML", id="deep"),
        pytest.param("#" * 200_000, "larger than", id="huge"),
    ],
)
def test_a_mistake_in_a_file_gives_a_one_line_cause(ragu, tmp_path, text, cause):
    (file := tmp_path / "my.yaml").write_text(text)
    result = ragu("up", "franka", "--config", file)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr
    assert "my.yaml" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("up", "frnka"), "did you mean 'franka'"),
        (("up", "franka", "--set", "control.blend=1"), "did you mean 'control.blend_s'"),
        (("up", "franka", "--scene", "aloha/insertion"), "for the robot aloha"),
        (("up", "franka", "--task", "dance"), "say it like"),
        (("eval", "franka/banana-in-bowl", "--shift", "camra"), "did you mean 'camera'"),
        (("eval", "franka/banana-in-bowl", "--method", "base,rag"), "did you mean 'ragu'"),
        (("eval", "franka/banana-in-bowl", "--seed", 10**9), "sim.seed"),
        (("eval", "aloha/insertion", "--method", "ragu"), "no depth camera"),
        (("bench", "guidence"), "did you mean 'guidance'"),
    ],
)
def test_a_mistake_on_the_command_line_gives_a_one_line_cause(ragu, arguments, cause):
    result = ragu(*arguments)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr


def test_every_scene_goes_with_every_method():
    assert shipped_names("scene") == sorted(TASKS)
    for scene in TASKS:
        for method in shipped_names("method"):
            assert configure({"sim.scene": scene}, method=method).robot == scene.partition("/")[0]
    with pytest.raises(InputError, match="choose from"):
        configure({}, method="zzz")


def test_the_reference_page_is_up_to_date():
    assert (ROOT / "docs" / "settings.md").read_text() == page()


def test_the_source_is_valid_python_3_10():
    files = [*ROOT.glob("ragu_*/**/*.py"), *ROOT.glob("orpa_*/**/*.py"), *ROOT.glob("launch/*.py")]
    for file in files:
        assert ast.parse(file.read_text(), file, feature_version=(3, 10)).body


def test_intervals_match_published_ones():
    assert wilson95(9, 25) == pytest.approx((0.202, 0.555), abs=5e-4)
    assert wilson95(0, 25) == pytest.approx((0.0, 0.133), abs=5e-4)
    low, high = paired_difference95([True] * 100, [True] * 80 + [False] * 20)
    assert 0.1 < low < 0.2 < high < 0.3
