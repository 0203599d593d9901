"""A simulated Franka's `ragu up`, timed from outside; then its bag, replayed."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from ragu_core.demos.named_pools import Pools
from ragu_core.errors import RaguError
from ragu_sim.configuration import configure
from ragu_tools.bench.candidates import CANDIDATES_BUDGET_MS, enlarged
from ragu_tools.bench.control import TICK_BUDGET_MS
from ragu_tools.bench.timing import SIZES, Benchmark, race, ragu
from ragu_tools.live import LiveRun
from ragu_tools.processes import Processes
from ragu_tools.ros import Client, require_ros, ros_client

_WORDS_HZ, _SPEAKING_S = 5, 2.0
_PATIENCE_S, _MATCHING_S = 120.0, 0.7
_START_BUDGET_MS = 15_000
_BARE_NODE = "import rclpy, std_msgs.msg; rclpy.init(); rclpy.create_node('bare')"


def run() -> Iterator[Benchmark]:
    # A domain of its own, so that it cannot disturb a graph that is running.
    os.environ["ROS_DOMAIN_ID"] = str(200 + os.getpid() % 30)
    require_ros()
    from ragu_tools.replay.replaying import replay

    with _up() as (_, took_ms):
        yield Benchmark(
            "start-cli", took_ms, "until the arm moves", _START_BUDGET_MS, kind="budget"
        )
    with tempfile.TemporaryDirectory() as folder:
        bag, pool = Path(folder, "bag"), Path(folder, "pool")
        simulated = "--set=perception.detector=simulated"
        for ending, times in SIZES:
            enlarged(Pools(configure({}).retrieval).of("pick-and-place"), times).save(pool)
            with _up(simulated, f"--pool={pool}", f"--record={bag}{ending}") as (client, _):
                yield _time_feedback(client, ending, times)
                yield _time_candidates(client, ending)
                if times == 1:
                    yield _time_tick(client)
                    yield _time_say()
            if times == 1:
                result = replay(bag)
                real_ms = 1e-6 * float(result.stamps_ns[-1] - result.stamps_ns[0])
                (command_ms,) = race(partial(ragu, "replay", bag), least=1)
                for name, ms in (("replay", 1000 * result.seconds), ("replay-cli", command_ms)):
                    yield Benchmark(name, ms, "real time", real_ms, result.max_error_rad, "budget")


@contextmanager
def _up(*options: str) -> Iterator[tuple[Client, float]]:
    """From when the arm first moves, and how many ms that took."""
    from ragu_nodes import topics

    with ros_client("bench") as client:
        if client.spin_until(lambda: len(client.node.get_node_names()) > 1, 2 * _MATCHING_S):
            raise RaguError("something else is on the benchmark's ROS domain; run it again")
        processes, commands = Processes(), _arrivals(client, topics.COMMAND)
        started = time.perf_counter()
        try:
            processes.start("up", "ragu_tools.cli", "up", "franka", *options)
            _until(client, lambda: commands)
            yield client, 1000 * (commands[0][0] - started)
        finally:
            processes.end()


def _arrivals(client: Client, topic: Any) -> list[tuple[float, Any]]:
    heard: list[tuple[float, Any]] = []
    topic.subscribe(client.node, lambda message: heard.append((time.perf_counter(), message)))
    return heard


def _until(client: Client, condition: Any) -> None:
    if not client.spin_until(condition, _PATIENCE_S):
        raise RaguError("the graph did not answer")


def _time_feedback(client: Client, ending: str, times: int) -> Benchmark:
    from ragu import msg

    from ragu_nodes import topics

    replies, words = (
        _arrivals(client, topics.FEEDBACK_REPLY),
        topics.FEEDBACK.publisher(client.node),
    )
    client.spin_until(lambda: False, _MATCHING_S)
    sent, count = {}, round(_SPEAKING_S * _WORDS_HZ * times)
    for number in range(count):
        sent[str(number)] = time.perf_counter()
        words.publish(msg.Feedback(id=str(number), text=f"move {('up', 'down')[number % 2]} 1 mm"))
        client.spin_until(lambda: False, _SPEAKING_S / count)
    delay_ms = 1000 * median(at - sent[reply.id] for at, reply in replies if reply.id in sent)
    return Benchmark(f"feedback-ros{ending}", delay_ms, "a tick at 50 Hz", 20, kind="budget")


def _time_candidates(client: Client, ending: str) -> Benchmark:
    from ragu_nodes import topics

    steps, candidates = _arrivals(client, topics.STEPS), _arrivals(client, topics.CANDIDATES)
    tasks = topics.TASK.publisher(client.node)
    client.spin_until(lambda: False, _MATCHING_S)
    for verb in ("place", "put") * 3:
        count = len(candidates)
        tasks.publish(topics.TASK.message(data=f"{verb} the banana in the bowl"))
        _until(client, lambda count=count: len(candidates) > count)
    to_ns = client.node.get_clock().now().nanoseconds - 1e9 * time.perf_counter()
    arrived_ns = [1e9 * at + to_ns for at, _ in candidates]
    looks = [s.now_ns for _, s in steps if s.call == "look" and s.now_ns < arrived_ns[-1]]
    delay_ms = 1e-6 * median(min(at - ns for at in arrived_ns if at > ns) for ns in looks)
    name, budget = f"candidates-ros{ending}", "a new task's budget"
    return Benchmark(name, delay_ms, budget, CANDIDATES_BUDGET_MS, kind="budget")


def _time_tick(client: Client) -> Benchmark:
    from ragu_nodes import topics

    live = LiveRun()
    topics.DIAGNOSTICS.subscribe(client.node, live.note)
    _until(client, lambda: "tick_ms" in live.figures)
    tick_ms = float(live.figures["tick_ms"])
    return Benchmark("control-ros", tick_ms, "a tick's budget", TICK_BUDGET_MS, kind="budget")


def _time_say() -> Benchmark:
    bare = partial(subprocess.run, [sys.executable, "-c", _BARE_NODE], check=True)
    # Other words are refused between episodes.
    say_ms, bare_ms = race(partial(ragu, "say", "stop"), bare)
    return Benchmark("feedback-cli", say_ms, "only starting a ROS node", bare_ms, kind="baseline")
