"""A wheel, used away from the checkout. What it may not need is made unimportable."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT
from test_formats import table

ROS, SIMULATOR = ["rclpy", "ragu", "sensor_msgs"], ["mujoco", "metaworld", "gym_aloha", "trimesh"]
WITHOUT = """
import sys
sys.modules.update(dict.fromkeys({absent}))
import ragu_core
assert ragu_core.__file__.startswith({site!r}), ragu_core.__file__
from ragu_tools.cli import main
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    ignored = shutil.ignore_patterns(".*", "test", "out", "build", "install", "log")
    source = shutil.copytree(ROOT, folder / "source", ignore=ignored)
    build = "from setuptools import build_meta; build_meta.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    shutil.rmtree(source)
    # As pip lays a wheel out: packages in site-packages, and data under the prefix.
    packages = folder / "prefix" / "lib" / "python3" / "site-packages"
    shutil.unpack_archive(next(folder.glob("*.whl")), packages, "zip")
    next(packages.glob("*.data/data/share")).rename(folder / "prefix" / "share")
    return packages


def installed(site, absent, *arguments):
    script = WITHOUT.format(absent=absent, site=str(site))
    command = [sys.executable, "-c", script, *map(str, arguments), "--json"]
    environment = os.environ | {"PYTHONPATH": str(site)}
    return subprocess.run(
        command, cwd=site.parent, env=environment, capture_output=True, text=True, check=False
    )


def test_the_core_works_with_no_ros_simulator_or_lerobot(site, tmp_path):
    absent = [*ROS, *SIMULATOR, "lerobot"]
    table(tmp_path / "demos")
    built = installed(site, absent, "pool", "build", tmp_path / "demos", "-o", tmp_path / "p")
    assert built.returncode == 0, built.stderr
    assert json.loads(installed(site, absent, "pool", "show", tmp_path / "p").stdout)["demos"]
    assert json.loads(installed(site, absent, "say", "stop", "--dry-run").stdout)["kind"] == "stop"
    for command, cause in (
        (("eval", "franka/banana-in-bowl"), "[sim]"),
        (("say", "up"), "needs ROS 2"),
    ):
        refused = installed(site, absent, *command)
        assert (refused.returncode, cause in refused.stderr) == (1, True), refused.stderr
        assert "Traceback" not in refused.stderr


def test_an_evaluation_finds_the_wheels_configs_and_weights(site):
    options = ("--method=base", "--shift=none", "--episodes=2", "--jobs=1")
    done = installed(site, [*ROS, "lerobot"], "eval", "franka/banana-in-bowl", *options)
    assert json.loads(done.stdout)["results"][0]["successes"] >= 1, done.stderr
