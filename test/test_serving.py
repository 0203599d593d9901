import contextlib
import re
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from conftest import RAGU
from live_graph import ragu_up, running, watching
from openpi_client import image_tools, msgpack_numpy
from openpi_client.websocket_client_policy import WebsocketClientPolicy
from test_guidance import straight_routes
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve

from ragu_core.errors import InputError, RaguError
from ragu_core.planner import Planner
from ragu_core.policies.interface import Observation
from ragu_core.policies.loading import load_policy
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics
from ragu_runtime.server import PolicyServer
from ragu_sim.configuration import configure


@contextlib.contextmanager
def in_thread(server):
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with server:
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


@pytest.fixture(scope="module")
def address(franka):
    policy = load_policy(configure({}).policy, franka)
    with in_thread(
        PolicyServer(franka, policy, franka.period_s).listen("127.0.0.1", 0)
    ) as listening:
        yield listening


@pytest.fixture
def seen(tasks):
    task = tasks("franka/banana-in-bowl")
    task.reset(0)
    return task.observe(0, task.cameras, "put the banana in the bowl")


def test_a_served_planner_plans_exactly_as_a_local_one_even_across_a_dropped_link(
    franka, address, seen
):
    tool = Kinematics(franka).tool_position(seen.joints)
    local, remote = (
        Planner(franka, configure({"policy.server": server})) for server in ("", address)
    )
    for planner in (local, remote):
        planner.start(seed=7)
        planner.set_candidates(straight_routes(tool, tool + np.array([0.1, 0.1, -0.2]), 0.4))
    for second in range(3):
        later = replace(seen, stamp_ns=second * 10**9)
        np.testing.assert_array_equal(remote.plan(later).nominal, local.plan(later).nominal)
        assert remote.sampler.chosen == 0
        remote.sampler.close()


def test_openpis_own_client_gets_actions_and_clear_errors(address, seen):
    request = {f"observation/{name}": image for name, image in seen.images.items()}
    request |= {
        "observation/joint_position": seen.joints[:7],
        "observation/gripper_position": np.float32(1),
    }
    client = WebsocketClientPolicy(address)
    assert client.get_server_metadata()["ragu"]["cameras"] == ["external", "wrist"]
    assert client.infer(request)["actions"].shape == (16, 8)
    for change, cause in (
        ({"observation/joint_position": np.zeros(6)}, "wrong shape"),
        ({"observation/joint_position": np.full(7, np.nan)}, "not finite"),
        ({"observation/wrist": np.zeros((4, 4))}, "RGB bytes"),
        (
            {
                "observation/wrist": {
                    b"__ndarray__": True,
                    b"data": b"x" * 8,
                    b"dtype": "|O",
                    b"shape": [1],
                }
            },
            "not numbers",
        ),
        ({"ragu": {"routes": {"paths": np.zeros(3)}}}, "shape"),
        ({"ragu": {"commanded": np.zeros(3)}}, "commanded must be 8 finite numbers"),
    ):
        with pytest.raises(RuntimeError, match=cause):
            WebsocketClientPolicy(address).infer(request | change)


def test_a_web_page_and_the_wrong_robot_are_refused(address, aloha):
    with pytest.raises(InvalidStatus):
        connect(address, origin="http://localhost:1234", proxy=None)
    with pytest.raises(InputError, match="joint_names"):
        Planner(aloha, configure({"robot": "aloha", "policy.server": address}))


def test_a_server_that_reads_the_actions_otherwise_than_stated_is_refused(franka, address):
    with pytest.raises(InputError, match="has actions absolute, not droid-velocity"):
        Planner(franka, configure({"policy.server": address, "policy.actions": "droid-velocity"}))
    with pytest.raises(InputError, match="has state"):
        Planner(
            franka,
            configure(
                {
                    "policy.server": address,
                    "policy.space": "so101",
                    "policy.rate_hz": 1 / franka.period_s,
                }
            ),
        )


def test_one_arm_with_a_many_fingered_hand_is_served_its_whole_observation():
    class Recording:
        cameras, needs_objects, history = (), False, 1

        def sample(self, observation, rng, guide=None):
            self.seen = observation
            return np.tile(observation.joints, (4, 1))

    both, policy = load_robot("gr1"), Recording()
    robot = replace(both, arms=both.arms[:1])
    joints, commanded, correction = np.random.default_rng(0).random((3, len(robot.home)))
    seen = Observation(
        0, joints, {}, "", commanded=commanded, correction=correction, interrupted=True
    )
    seen = replace(seen, history=(Observation(-1, commanded, {}, ""),))
    with in_thread(PolicyServer(robot, policy, robot.period_s).listen("127.0.0.1", 0)) as listening:
        settings = configure({"policy.server": listening, "guidance.enabled": False})
        sampler = Planner(robot, settings).sampler
        rows = sampler.sample(seen, None, False)
    assert sampler.history == 1
    np.testing.assert_array_equal(policy.seen.history[0].joints, commanded)
    np.testing.assert_array_equal(rows[0], joints)
    np.testing.assert_array_equal(policy.seen.commanded, commanded)
    np.testing.assert_array_equal(policy.seen.correction, correction)
    assert policy.seen.interrupted


def test_a_stock_server_compiles_before_the_run_and_gets_frames_as_openpi_sends_them(franka):
    requests = []

    def stock(connection):
        connection.send(msgpack_numpy.packb({}))
        for message in connection:
            time.sleep(0 if requests else 1.2)
            requests.append(msgpack_numpy.unpackb(message))
            connection.send(msgpack_numpy.packb({"actions": np.zeros((15, 8))}))

    rng = np.random.default_rng(0)
    frames = {
        "external": rng.integers(0, 256, (720, 1280, 3), np.uint8),
        "wrist": rng.integers(0, 256, (480, 640, 3), np.uint8),
    }
    with in_thread(serve(stock, "127.0.0.1", 0)) as listening:
        changes = {"policy.server": listening, "policy.server_timeout_s": 1}
        planner = Planner(franka, configure(changes, method="ik-rule"))
        assert len(requests) == 1
        planner.plan(Observation(0, franka.home, frames, ""))
    for key, camera in (("exterior_image_1_left", "external"), ("wrist_image_left", "wrist")):
        np.testing.assert_array_equal(
            requests[1][f"observation/{key}"], image_tools.resize_with_pad(frames[camera], 224, 224)
        )


def test_a_stock_openpi_server_is_driven_unguided_in_droids_conventions(franka, seen):
    requests = []

    def stock(connection):
        connection.send(msgpack_numpy.packb({}))
        for message in connection:
            requests.append(msgpack_numpy.unpackb(message))
            actions = np.tile([0.5, 0, 0, 0, 0, 0, 0, 1.0], (15, 1))
            connection.send(
                msgpack_numpy.packb({"actions": actions}) if len(requests) < 3 else "Trace\nBoom"
            )

    with in_thread(serve(stock, "127.0.0.1", 0)) as listening:
        droid = {
            "server": listening,
            "actions": "droid-velocity",
            "gripper": "open-low",
            "rate_hz": 15,
        }
        planner = Planner(franka, configure({"policy": droid}, method="ik-rule"))
        chunk = planner.plan(seen)
        with pytest.raises(RaguError, match=r"failed: Boom$"):
            planner.plan(seen)
    assert chunk.stamps_ns[-1] == pytest.approx(10**9)
    np.testing.assert_allclose((chunk.nominal[-1] - seen.joints)[[0, 7]], [0.3, -1], atol=1e-3)
    assert requests[1]["observation/gripper_position"] == pytest.approx([0], abs=1e-3)


def test_a_stock_server_is_guided_by_correcting_its_output(franka, seen):
    def stock(connection):
        connection.send(msgpack_numpy.packb({}))
        for _ in connection:
            connection.send(msgpack_numpy.packb({"actions": np.tile(seen.joints, (15, 1))}))

    kinematics, pull = Kinematics(franka), np.array([0.0, 0.3, 0.0])
    tool = kinematics.tool_position(seen.joints)
    with in_thread(serve(stock, "127.0.0.1", 0)) as listening:
        planner = Planner(franka, configure({"policy.server": listening}))
        planner.set_candidates(straight_routes(tool, tool + pull, 0.4))
        chunk = planner.plan(seen)
    assert (kinematics.tool_position(chunk.nominal[-1]) - tool)[1] > 0.1
    assert planner.sampler.chosen == 0
    assert planner.sampler.progress


@pytest.mark.live
def test_the_arm_holds_while_the_server_is_away_and_moves_when_it_is_back(franka, tmp_path):
    folders = [tmp_path / name for name in ("first", "second", "up")]
    for folder in folders:
        folder.mkdir()
    command = (*RAGU, "serve", "bundled:franka", "--port")
    with watching(franka) as watcher, running(folders[0], *command, 0) as server:
        watcher.until(lambda: "ws://" in (folders[0] / "err").read_text(), 60)
        listening, port = re.search(
            r"(ws://127.0.0.1:(\d+))", (folders[0] / "err").read_text()
        ).groups()
        with ragu_up(
            folders[2],
            "franka",
            "--method",
            "base",
            "--set",
            f"policy.server={listening}",
            "--set=control.resume_within_s=120",
        ):
            watcher.until_moving()
            server.kill()
            watcher.assert_still(settle_s=2.2)
            assert any("the policy at" in problem for problem in watcher.problems())
            with running(folders[1], *command, port):
                watcher.until_moving()
