import csv
import json
import signal
import subprocess
import time

import numpy as np
import pytest
from conftest import RAGU

from ragu_core.configuration import shipped_names
from ragu_core.fingerprint import fingerprint
from ragu_nodes import preflight
from ragu_tools.eval.motion import motion_of, sparc
from ragu_tools.eval.suites.description import cells_of, read_suite, suite_file
from ragu_tools.eval.suites.journal import identify

NAME = "=1+1 <script>$x^$</script>"
SUITE = f"""
title: <b>mine</b>
tasks: franka/banana-in-bowl
methods: base
episodes: 3
tables:
  - variants:
      "{NAME}": {{policy.replan_s: 0.5}}
  - shifts: [camera]
    episodes: 1
"""


@pytest.fixture
def suite(tmp_path):
    (path := tmp_path / "mine.yaml").write_text(SUITE)
    return path


def untimed(printed):
    return [result | {"inference_ms": None} for result in json.loads(printed)["results"]]


def test_sparc_matches_the_published_example_and_falls_with_roughness():
    time_s = np.arange(-1, 1, 0.01)
    bell = np.exp(-5 * time_s**2)
    assert sparc(bell, 0.01) == pytest.approx(-1.41403, abs=1e-4)
    assert sparc(bell * (1 + np.sin(20 * time_s)), 0.01) < -2
    assert sparc(np.zeros(9), 0.1) is None


def test_motion_is_that_of_the_arm_that_worked():
    tools = np.zeros((11, 2, 3))
    tools[:, 1, 0] = np.linspace(0, 0.5, 11)
    assert motion_of(tools, 0.1)[1:] == pytest.approx((0.5, 0.5))


def test_a_killed_run_resumes_and_agrees_with_one_on_ray(ragu, suite, tmp_path):
    arguments = ["eval", "--suite", str(suite), "--json", "--jobs", "1", "-o"]
    journal = tmp_path / "here" / "episodes.jsonl"
    with subprocess.Popen([*RAGU, *arguments, journal.parent]) as run:
        while run.poll() is None and not (journal.exists() and journal.stat().st_size):
            time.sleep(0.02)
        run.send_signal(signal.SIGKILL)
    kept = journal.read_text()
    journal.write_text(kept + kept[:40])
    resumed = ragu(*arguments, journal.parent)
    assert 0 < kept.count("\n") < 4
    assert f"{4 - kept.count(chr(10))} episodes to run" in resumed.stderr
    assert [result["episodes"] for result in untimed(resumed.stdout)] == [3, 1]

    page = (journal.parent / "report.html").read_text()
    assert "<script" not in page and "<b>mine" not in page and "&lt;script&gt;" in page
    assert "data:video/mp4" in page and "data:image/svg" in page
    with (journal.parent / "results.csv").open() as file:
        first, _ = csv.DictReader(file)
    assert first["variant"] == f"'{NAME}"
    assert float(first["sparc"]) < -1 and 0.2 < float(first["path_m"]) < 3

    pytest.importorskip("ray")
    on_ray = [*RAGU, *arguments, tmp_path / "ray", "--ray", "local", "--videos", "0"]
    printed = subprocess.run(on_ray, stdout=subprocess.PIPE, check=True).stdout
    assert untimed(printed) == untimed(resumed.stdout)


def test_episodes_by_other_weights_count_only_on_request(ragu, suite, tmp_path):
    cell = next(cells_of(read_suite(suite, {}), "", []))
    line = {"version": 1, "trial": identify(cell.trial).trial, "build": "other", "seed": 0}
    (tmp_path / "episodes.jsonl").write_text(json.dumps(line | {"outcome": {"success": True}}))
    arguments = ("eval", "--suite", suite, "-o", tmp_path, "--report-only", "--json")
    assert untimed(ragu(*arguments).stdout)[0]["episodes"] == 0
    assert untimed(ragu(*arguments, "--reuse").stdout)[0]["successes"] == 1
    assert "Unfinished: 1 of 4" in (tmp_path / "report.html").read_text()


def test_the_report_compares_methods_on_the_same_episodes(ragu, tmp_path):
    """The base succeeds only under the easy shift, where it is the rougher of the two."""
    (path := tmp_path / "two.yaml").write_text(
        "tasks: franka/banana-in-bowl\nmethods: [base, ragu]\nshifts: [none, camera]\nepisodes: 10"
    )
    sparcs = {("base", "none"): -2.5, ("ragu", "none"): -2.0, ("ragu", "camera"): -5.0}
    with (tmp_path / "episodes.jsonl").open("w") as journal:
        for cell in cells_of(read_suite(path, {}), "", []):
            key = cell.method, cell.shift
            outcome = {"success": key in sparcs, "sparc": sparcs.get(key, -1.0)}
            line = {"version": 1, "trial": identify(cell.trial).trial, "build": "other"}
            for seed in cell.seeds[: 8 if key == ("ragu", "none") else 10]:
                print(json.dumps(line | {"seed": seed, "outcome": outcome}), file=journal)
    options = ("--report-only", "--reuse", "--videos", 0)
    printed = ragu("eval", "--suite", path, "-o", tmp_path, *options).stdout
    page = (tmp_path / "report.html").read_text()
    assert "<td>18</td><td>10</td><td>0</td><td><b>+55.6 (+26.0 to +74.0)</b>" in page
    assert "-2.00 vs -2.50" in page
    assert "-3.67" not in page + printed  # the mean over all of ragu's successes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("episode: 3", "did you mean 'episodes'"),
        ("episodes: yes", "episodes"),
        ("shifts: [camra]", "did you mean 'camera'"),
        ("methods: []", "methods"),
        ("variants: {a: {guidance.wieght: 1}}", "a: unknown setting"),
        ("settings: {sim: {seed: 4}}", "the key `seed`"),
        ("version: 2", "version"),
        (f"grid: {dict.fromkeys('abcdef', str(list(range(99))))}".replace("'", ""), "limits"),
    ],
)
def test_a_wrong_suite_is_refused_before_anything_runs(ragu, tmp_path, text, cause):
    (path := tmp_path / "bad.yaml").write_text(f"tasks: [franka/banana-in-bowl]\n{text}")
    refused = ragu("eval", "--suite", path, "-o", tmp_path / "out")
    assert refused.returncode == 2 and cause in refused.stderr
    assert not (tmp_path / "out").exists()


def test_a_suite_includes_others_with_their_own_settings(suite, tmp_path):
    (tmp_path / "slow.yaml").write_text(
        "tasks: gr1/can-to-plate\nmethods: ragu\n"
        "settings: {guidance: {speed_m_s: 0.1, weight: 2}}\n"
        "tables: [{settings: {guidance.weight: 3}}]"
    )
    (path := tmp_path / "all.yaml").write_text("include: [mine.yaml, slow.yaml]")
    cells = list(cells_of(read_suite(path, {"seed": 7}), "", []))
    assert [cell.seeds for cell in cells] == [range(7, 10), range(7, 8), range(7, 107)]
    guidance = cells[-1].trial[0].guidance
    assert (guidance.speed_m_s, guidance.weight) == (0.1, 3)


@pytest.mark.parametrize("name", shipped_names("suite"))
def test_the_shipped_suites_name_real_cells(name):
    cells = list(cells_of(read_suite(suite_file(name), {}), name, []))
    assert cells
    for settings in {(cell.task, cell.shift): cell.trial[0] for cell in cells}.values():
        preflight.check(settings)


def test_a_large_checkpoint_that_changed_only_in_its_middle_is_another_one(tmp_path):
    with (tmp_path / "model.safetensors").open("wb", buffering=0) as file:
        file.truncate(200 * 2**20)
        before = fingerprint(tmp_path)
        file.seek(77 * 2**20)
        file.write(b"tuned" * 50_000)
    assert before != fingerprint(tmp_path) == fingerprint(tmp_path / "model.safetensors")
