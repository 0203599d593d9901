"""Guided chunks through `ragu serve`'s websocket, beside the same in this process."""

import threading
from collections.abc import Iterator
from functools import partial

import numpy as np

from ragu_core.policies.interface import Observation
from ragu_core.policies.loading import load_policy
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.sampler import LocalSampler
from ragu_core.serving.client import RemoteSampler
from ragu_runtime.server import PolicyServer
from ragu_sim.configuration import configure
from ragu_tools.bench.timing import SIZES, Benchmark, race

_SIDE_PX = 224


def run() -> Iterator[Benchmark]:
    settings, robot = configure({}), load_robot("franka")
    policy, tool = load_policy(settings.policy, robot), Kinematics(robot).tool_position(robot.home)
    path = np.linspace(tool, tool + np.array([0.1, 0.2, -0.2]), 64).reshape(1, 2, 32, 3)
    routes, local = (
        Routes(path.repeat(8, axis=0)),
        LocalSampler(robot, policy, settings.guidance, robot.period_s),
    )
    with PolicyServer(robot, policy, robot.period_s).listen("127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        remote = RemoteSampler(robot, settings.updated({"policy.server": address}))
        remote.start(0)
        for ending, times in SIZES:
            side = round(_SIDE_PX * times**0.5)
            images = dict.fromkeys(policy.cameras, np.zeros((side, side, 3), np.uint8))
            seen = Observation(0, robot.home, images, settings.task)
            served_ms, local_ms = race(
                *(partial(s.sample, seen, routes, False) for s in (remote, local))
            )
            yield Benchmark(
                f"serve{ending}", served_ms, "the same, in process", local_ms, kind="baseline"
            )
