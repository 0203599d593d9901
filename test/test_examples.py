"""Each script in examples/ runs as it is, and does what it says."""

import re
import runpy
import subprocess
import sys

import pytest
from conftest import ROOT

from ragu_core.policies.own_policy import VelocityPolicy
from ragu_runtime import Runtime

_REPORT_IMPORTS = """
import runpy, sys
sys.path.insert(0, sys.argv[1])
runpy.run_path(sys.argv[2], run_name="__main__")
print("imported:", sorted({"rclpy", "ragu_sim"} & set(sys.modules)))
"""


@pytest.fixture
def printed_by(tmp_path):
    def run(name):
        command = [
            sys.executable,
            "-c",
            _REPORT_IMPORTS,
            ROOT / "examples",
            ROOT / "examples" / name,
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=400)
        assert done.returncode == 0, done.stderr[-2000:]
        assert "imported: []" in done.stdout
        assert not list(tmp_path.glob("outputs"))
        return done.stdout

    return run


def numbers(text):
    return [float(number) for number in re.findall(r"-?\d+\.\d*", text)]


def test_a_short_loop_guides_a_policy_in_meta_world_and_obeys_too_left(printed_by):
    assert len((ROOT / "examples" / "own_loop.py").read_text().splitlines()) <= 45
    alone, guided, reply, moved, _ = printed_by("own_loop.py").splitlines()
    assert alone.startswith("success alone: False (the policy runs unguided: it has been given no")
    assert guided == "success with ragu: True"
    assert reply == "'too left': 2 cm right"
    assert numbers(moved)[0] == pytest.approx(-2, abs=0.7)  # the operator's right is the world's -x


def test_the_gymnasium_wrapper_takes_words_and_succeeds(printed_by):
    lines = printed_by("gymnasium_wrapper.py").splitlines()
    assert lines[:3] == ["step 20: stop", "step 40: resume", "success: True"]


def test_lerobot_eval_succeeds_in_two_environments_only_with_ragu(printed_by):
    assert "success alone: 0%\nsuccess with ragu: 100%" in printed_by("lerobot_eval.py")


def test_openpis_client_is_steered_to_the_banana_and_corrected(printed_by):
    printed = printed_by("serve_client.py")
    left, right, corrected = numbers(printed)
    assert left > 0.1 > -0.1 > right > corrected + 0.02
    assert "'left 5 cm': 5 cm left" in printed


@pytest.mark.parametrize("rows", [1, 8])
def test_the_examples_policy_is_guided_with_a_short_chunk_too(rows):
    example = runpy.run_path(ROOT / "examples" / "own_loop.py")
    ragu = Runtime(VelocityPolicy(example["velocity"], "metaworld", rows=rows))
    assert example["run"](ragu, example["make_env"](100), True)[0]
