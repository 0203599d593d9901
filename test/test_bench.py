"""That the benchmarks run. Their times are never judged here."""

import json
import os
import subprocess
import sys

SOME = """
import sys
from ragu_tools import cli
from ragu_tools.bench import timing
from ragu_tools.cli import bench

bench._NAMES = ("guidance", "candidates", "language", "residual", "control")
timing._BUDGET_S, sys.executable = 0, "false"  # which the command line's benchmarks run
sys.exit(cli.main(["bench", "--json"]))
"""


def test_benchmarks_run_one_after_another_and_one_that_cannot_loses_no_other():
    fresh = {key: value for key, value in os.environ.items() if key != "MUJOCO_GL"}
    done = subprocess.run([sys.executable, "-c", SOME], env=fresh, capture_output=True, check=False)
    report = json.loads(done.stdout)
    assert (done.returncode, list(report["failed"])) == (1, ["language"])
    names = {each["name"] for each in report["benchmarks"] if each["ours_ms"] and each["peer_ms"]}
    assert {"guidance", "candidates", "residual", "control"} <= names
