import contextlib
import re
import threading
from dataclasses import replace

import numpy as np
import pytest
from conftest import RAGU
from live_graph import ragu_up, running, watching
from openpi_client import msgpack_numpy
from openpi_client.websocket_client_policy import WebsocketClientPolicy
from test_guidance import straight_routes
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve

from ragu_core.configuration import configure
from ragu_core.errors import InputError, RaguError
from ragu_core.planner import Planner
from ragu_core.policies.loading import load_policy
from ragu_core.robot.kinematics import Kinematics
from ragu_core.serving.server import PolicyServer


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
    ):
        with pytest.raises(RuntimeError, match=cause):
            WebsocketClientPolicy(address).infer(request | change)


def test_a_web_page_and_the_wrong_robot_are_refused(address, aloha):
    with pytest.raises(InvalidStatus):
        connect(address, origin="http://localhost:1234", proxy=None)
    with pytest.raises(InputError, match="joint_names"):
        Planner(aloha, configure({"robot": "aloha", "policy.server": address}))


def test_a_stock_openpi_server_is_driven_unguided_in_droids_conventions(franka, seen):
    requests = []

    def stock(connection):
        connection.send(msgpack_numpy.packb({}))
        for message in connection:
            requests.append(msgpack_numpy.unpackb(message))
            actions = np.tile([0.5, 0, 0, 0, 0, 0, 0, 1.0], (15, 1))
            connection.send(
                msgpack_numpy.packb({"actions": actions}) if len(requests) == 1 else "Trace\nBoom"
            )

    with in_thread(serve(stock, "127.0.0.1", 0)) as listening:
        droid = {
            "server": listening,
            "actions": "droid-velocity",
            "gripper": "open-low",
            "rate_hz": 15,
        }
        with pytest.raises(InputError, match="cannot guide"):
            Planner(franka, configure({"policy": droid}))
        planner = Planner(franka, configure({"policy": droid}, method="ik-rule"))
        chunk = planner.plan(seen)
        with pytest.raises(RaguError, match=r"failed: Boom$"):
            planner.plan(seen)
    assert chunk.stamps_ns[-1] == pytest.approx(10**9)
    np.testing.assert_allclose((chunk.nominal[-1] - seen.joints)[[0, 7]], [0.3, -1], atol=1e-3)
    assert requests[0]["observation/gripper_position"] == pytest.approx([0], abs=1e-3)
    np.testing.assert_array_equal(requests[0]["observation/wrist_image_left"], seen.images["wrist"])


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
