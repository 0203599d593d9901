import os
import subprocess
import sys
from pathlib import Path

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")

from ragu_core.demos.named_pools import open_pool
from ragu_core.robot.description import load_robot
from ragu_sim.tasks.catalogue import TASKS

# A domain of this run's own, so that a test can never reach a robot or another test run.
USERS_DOMAIN = os.environ.setdefault("RAGU_USERS_DOMAIN", os.environ.get("ROS_DOMAIN_ID", "0"))
DOMAINS = [str(domain) for domain in range(30, 100) if str(domain) != USERS_DOMAIN]
os.environ["ROS_DOMAIN_ID"] = DOMAINS[os.getpid() % len(DOMAINS)]
for variable in ("RAGU_OPEN_DISCOVERY", "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
    os.environ.pop(variable, None)

ROOT = Path(__file__).resolve().parent.parent
RAGU = [sys.executable, "-m", "ragu_tools.cli"]


@pytest.fixture(autouse=True)
def _own_state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="session")
def franka():
    return load_robot("franka")


@pytest.fixture(scope="session")
def aloha():
    return load_robot("aloha")


@pytest.fixture(scope="session")
def pool():
    return open_pool("metaworld:bin-picking-v3")


@pytest.fixture(scope="session")
def tasks():
    built = {}

    def task(name):
        if name not in built:
            built[name] = TASKS[name]()
        return built[name]

    yield task
    for one in built.values():
        one.world.cameras.close()


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("RAGU_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no real data sets here; set RAGU_TEST_DATA to their folder")
    return folder


@pytest.fixture
def ragu(capsys):
    """The command line, in this process: returns its exit code, output and errors."""
    from ragu_tools.cli import main

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return subprocess.CompletedProcess(arguments, code, printed.out, printed.err)

    return run
