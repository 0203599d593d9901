import argparse
import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
from conftest import ROOT
from rosbags.rosbag2 import StoragePlugin
from test_formats import table
from test_replay import foreign_bag

from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.actions.space import load_space
from ragu_core.policies.own_policy import VelocityPolicy
from ragu_nodes.graph import local_names
from ragu_runtime import Runtime
from ragu_tools.cli.entry import add_commands
from ragu_tools.cli.options import settings_from


def block_with(words, language="python", page="own-loop.md"):
    text = (ROOT / "docs" / page).read_text()
    (block,) = [b for b in re.findall(rf"```{language}\n(.*?)```", text, re.S) if words in b]
    return block


def test_the_first_example_of_a_loop_is_guided_and_answers(capsys):
    example = runpy.run_path(ROOT / "examples" / "own_loop.py")
    policy, env = VelocityPolicy(example["velocity"], "metaworld", rows=32), example["make_env"]()
    names = {"policy": policy, "env": env}
    exec(block_with("Runtime(policy)"), names)
    assert capsys.readouterr().out == "2 cm right\n"
    assert names["ragu"].progress


def test_the_example_of_a_function_moves_the_tool_to_its_goal():
    names = {}
    exec(block_with("FunctionPolicy"), names)
    runtime = Runtime(names["policy"], settings={"guidance.enabled": False})
    runtime.reset("reach")
    state = np.array([0.0, 0.6, 0.2, 1.0])
    for _ in range(200):
        state[:3] += 0.008 * runtime.step(state)[:3]
    np.testing.assert_allclose(state[:3], [0.1, 0.7, 0.05], atol=0.005)


def test_the_example_of_an_action_space_means_what_the_page_says(tmp_path):
    (tmp_path / "mine.yaml").write_text(block_with("tracking_gain: 0.9", "yaml", "policies.md"))
    codec = ActionCodec(load_space(str(tmp_path / "mine.yaml")))
    start = codec.joints_of_state([0.5, 0, 0.3, 0, 1, 0, 0, 0.085])
    (row,) = codec.joints(np.array([[10.0, 0, 0, 0, 0, 10, 1]]), start)
    np.testing.assert_allclose(row, [0.509, 0, 0.14, 0, 0, np.radians(9), 0], atol=1e-9)


def test_the_python_example_runs_and_steers(tmp_path, monkeypatch):
    example = block_with("guide_along")
    table(tmp_path / "my_demos")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(example, names)
    assert len(example.splitlines()) <= 20
    assert np.abs(names["rows"] - names["joints"]).max() > 0.1


def test_every_link_between_pages_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def documented_commands():
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))):
        for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S):
            for line in block.replace("\\\n", "").splitlines():
                if found := re.match(r"(?:\w+=\S+ )*(?:\.venv/bin/)?ragu (.*)", line.strip()):
                    yield shlex.split(found[1], comments=True)


def test_the_manuals_commands_run_or_at_least_make_sense(ragu, tmp_path, monkeypatch):
    """Those that need a robot, a running graph or minutes are parsed, and their settings read."""
    monkeypatch.chdir(tmp_path)
    for page in ROOT.glob("docs/*.md"):
        for name, text in re.findall(r"```yaml\n# (\S+\.yaml)\n(.*?)```", page.read_text(), re.S):
            Path(name).write_text(text)
    shutil.copy(ROOT / "config" / "examples" / "pi05_droid.yaml", tmp_path)
    shutil.copytree(ROOT / "test" / "bags" / "aloha", "bags/cube")
    foreign_bag(Path("their_bag"), StoragePlugin.SQLITE3)
    Path("path/to").mkdir(parents=True)
    table(Path("path/to/droid"))
    parser, ran = argparse.ArgumentParser(), set()
    add_commands(parser)
    for words in documented_commands():
        arguments = parser.parse_args(words)
        is_quick = words[0] in ("pool", "replay", "export") or "--dry-run" in words
        if words[0] == "eval" and not any(word.startswith("--suite") for word in words):
            is_quick, words = words[1] not in ran, [*words, "--episodes=1", "--jobs=1"]
            ran.add(words[1])
        if is_quick:
            done = ragu(*words)
            assert done.returncode == 0, (words, done.stderr)
            ran.add(words[0])
        elif words[0] in ("up", "doctor", "serve"):
            assert local_names(settings_from(arguments, getattr(arguments, "method", None)))
    assert {"pool", "replay", "export", "say", "eval"} <= ran
