"""A simulated Franka's graph, timed from outside over ROS topics; then its bag, replayed."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from ragu_core.configuration import configure
from ragu_core.errors import RaguError
from ragu_nodes.graph import node_names
from ragu_tools.benchmarks.candidates import CANDIDATES_BUDGET_MS
from ragu_tools.benchmarks.control import TICK_BUDGET_MS
from ragu_tools.benchmarks.timing import SIZES, Benchmark
from ragu_tools.live import LiveRun
from ragu_tools.processes import node_processes
from ragu_tools.ros import Client, require_ros, ros_client

_WORDS_HZ, _SPEAKING_S = 5, 2.0
_PATIENCE_S = 120.0


def run() -> Iterator[Benchmark]:
    # A domain of its own, so that it cannot disturb a graph that is running.
    os.environ["ROS_DOMAIN_ID"] = str(200 + os.getpid() % 30)
    require_ros()
    yield from _run_graph({}, _time_start)
    with tempfile.TemporaryDirectory() as folder:
        bag = Path(folder, "bag")
        yield from _run_graph(
            {"perception.detector": "simulated", "record": str(bag)}, _time_topics
        )
        from ragu_tools.replay.replaying import replay

        result = replay(bag)
    real_ms = 1e-6 * float(result.stamps_ns[-1] - result.stamps_ns[0])
    yield Benchmark(
        "replay", 1000 * result.seconds, "real time", real_ms, result.max_error_rad, "budget"
    )


def _run_graph(changes: dict[str, Any], measure: Any) -> list[Benchmark]:
    settings = configure(changes)
    with ros_client("bench") as client, node_processes(settings) as processes:
        started = time.perf_counter()
        for name in node_names(settings):
            processes.start_node(name)
        return list(measure(client, started))


def _arrivals(client: Client, topic: Any) -> list[tuple[float, Any]]:
    heard: list[tuple[float, Any]] = []
    topic.subscribe(client.node, lambda message: heard.append((time.perf_counter(), message)))
    return heard


def _until(client: Client, condition: Any) -> None:
    if not client.spin_until(condition, _PATIENCE_S):
        raise RaguError("the graph did not answer")


def _time_start(client: Client, started: float) -> Iterator[Benchmark]:
    from ragu_nodes import topics

    commands = _arrivals(client, topics.COMMAND)
    _until(client, lambda: commands)
    yield Benchmark(
        "start-ros", 1000 * (commands[0][0] - started), "until the arm moves", 15_000, kind="budget"
    )


def _time_topics(client: Client, _: float) -> Iterator[Benchmark]:
    from ragu import msg

    from ragu_nodes import topics

    node, live = client.node, LiveRun()
    steps, candidates = _arrivals(client, topics.STEPS), _arrivals(client, topics.CANDIDATES)
    commands, replies = _arrivals(client, topics.COMMAND), _arrivals(client, topics.FEEDBACK_REPLY)
    topics.DIAGNOSTICS.subscribe(node, live.note)
    words, tasks = topics.FEEDBACK.publisher(node), topics.TASK.publisher(node)
    _until(
        client,
        lambda: commands and words.get_subscription_count() and tasks.get_subscription_count(),
    )
    for ending, times in SIZES:
        sent, count = {}, round(_SPEAKING_S * _WORDS_HZ * times)
        for number in range(count):
            sent[f"{times} {number}"] = time.perf_counter()
            text = f"move {('up', 'down')[number % 2]} 1 mm"
            words.publish(msg.Feedback(id=f"{times} {number}", text=text))
            client.spin_until(lambda: False, _SPEAKING_S / count)
        delay_ms = 1000 * median(at - sent[reply.id] for at, reply in replies if reply.id in sent)
        yield Benchmark(f"feedback-ros{ending}", delay_ms, "a tick at 50 Hz", 20, kind="budget")
    for verb in ("place", "put") * 2:
        count = len(candidates)
        tasks.publish(topics.TASK.message(data=f"{verb} the banana in the bowl"))
        _until(client, lambda count=count: len(candidates) > count)
    client.spin_until(lambda: False, 0.6)
    to_ns = node.get_clock().now().nanoseconds - 1e9 * time.perf_counter()
    looks = [step.now_ns for _, step in steps if step.call == "look"]
    delays = [
        min(1e9 * at + to_ns - ns for at, _ in candidates if 1e9 * at + to_ns > ns) for ns in looks
    ]
    yield Benchmark(
        "candidates-ros",
        1e-6 * median(delays),
        "a new task's budget",
        CANDIDATES_BUDGET_MS,
        kind="budget",
    )
    yield Benchmark(
        "control-ros",
        float(live.figures["tick_ms"]),
        "a tick's budget",
        TICK_BUDGET_MS,
        kind="budget",
    )
