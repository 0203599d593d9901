"""Listening to the topics that a run needs: are they there, can they be heard, are they quick?"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, JointState

from ragu_core.perception.rig import load_rig
from ragu_core.robot.description import Robot
from ragu_core.robot.wiring import InterbotixWiring, load_wiring
from ragu_core.settings import Settings
from ragu_nodes import images, messages, topics
from ragu_nodes.environment import discovery_hint
from ragu_nodes.topics import Topic
from ragu_tools.doctor import Finding
from ragu_tools.ros import Client

_DISCOVERY_S, _LISTEN_S = 1.5, 2.0
# A stream should fit this many messages into its time-out.
_MESSAGES_A_TIMEOUT = 3


@dataclass
class Stream:
    """What has been heard on one topic that the graph needs."""

    topic: Topic
    timeout_s: float
    ages_s: list[float] = field(default_factory=list)
    latest: bytes = b""


def listen(client: Client, settings: Settings, robot: Robot) -> dict[str, Stream]:
    """Every stream that the run needs. The simulator's count only once something publishes them."""
    node = client.node
    client.spin_until(lambda: False, _DISCOVERY_S)
    streams = {s.topic.name: s for s in _expected(settings, robot)}
    if node.count_publishers(topics.JOINT_STATES.name) or node.count_publishers(
        topics.EPISODE.name
    ):
        state = Stream(topics.JOINT_STATES, settings.control.state_timeout_s)
        streams.setdefault(state.topic.name, state)
        for name, _ in node.get_topic_names_and_types():
            if name.endswith("/image") and topics.camera_of(name) and _has_listener(node, name):
                streams[name] = Stream(topics.sensor(name), settings.policy.image_timeout_s)

    def hear(stream: Stream, data: bytes) -> None:
        stream.ages_s.append((node.get_clock().now().nanoseconds - messages.stamp_in(data)) * 1e-9)
        stream.latest = data

    for name, stream in streams.items():
        offers = [info.qos_profile.reliability for info in node.get_publishers_info_by_topic(name)]
        lossy = ReliabilityPolicy.BEST_EFFORT in offers
        Topic(name, stream.topic.message, 100, lossy=lossy).subscribe(
            node, partial(hear, stream), raw=True
        )
    if streams:
        client.spin_until(lambda: all(stream.latest for stream in streams.values()), _DISCOVERY_S)
        for stream in streams.values():
            stream.ages_s.clear()
        client.spin_until(lambda: False, _LISTEN_S)
    return streams


def check_streams(node: Any, streams: dict[str, Stream], settings: Settings) -> Iterator[Finding]:
    if not streams:
        yield Finding(
            "topics", True, "not checked: no graph is running, so /joint_states is missing"
        )
    for name, stream in streams.items():
        rate_hz, least_hz = len(stream.ages_s) / _LISTEN_S, _MESSAGES_A_TIMEOUT / stream.timeout_s
        age_s = min(stream.ages_s, key=abs, default=0.0)
        if not node.count_publishers(name):
            problem = f"missing: nothing publishes it{discovery_hint()}"
        elif rate_hz < least_hz:
            problem = f"too slow: {rate_hz:.1f} Hz, and it needs {least_hz:.1f}"
        elif abs(age_s) > stream.timeout_s / 2 and not settings.use_sim_time:
            problem = f"stamped {age_s:.2f} s before it arrives; synchronise the clocks"
        else:
            problem = ""
        yield Finding(name, not problem, problem or f"{rate_hz:.0f} Hz")


def check_links(node: Any, settings: Settings, robot: Robot) -> Iterator[Finding]:
    """Quality of service, between the ends that exist and those that our nodes would open."""
    ours = {t.name: t for t in vars(topics).values() if isinstance(t, Topic)}
    for name, _ in node.get_topic_names_and_types():
        if topics.camera_of(name):
            ours[name] = Topic(name, None)
    sinks = load_wiring(settings.driver.file, robot).command_topics if settings.hardware else []
    for name in sinks:
        there = bool(node.count_subscribers(name))
        yield Finding(name, there, "has a listener" if there else "missing: nothing listens to it")
    for name in (*ours, *sinks):
        asked = [(i.node_name, i.qos_profile) for i in node.get_subscriptions_info_by_topic(name)]
        asked += [("ragu", ours[name].qos(ours[name].lossy))] if name in ours else []
        for offer in node.get_publishers_info_by_topic(name):
            clashes = ((who, _clash(offer.qos_profile, qos)) for who, qos in asked)
            if found := next(((who, why) for who, why in clashes if why), None):
                yield Finding(
                    name, False, f"QoS mismatch: {offer.node_name} is {found[1]} for {found[0]}"
                )


def _clash(offered: Any, asked: Any) -> str | None:
    lossy, reliable = ReliabilityPolicy.BEST_EFFORT, ReliabilityPolicy.RELIABLE
    if (offered.reliability, asked.reliability) == (lossy, reliable):
        return "best effort, and must be reliable"
    if (offered.durability, asked.durability) == (
        DurabilityPolicy.VOLATILE,
        DurabilityPolicy.TRANSIENT_LOCAL,
    ):
        return "volatile, and must be transient local"
    return None


def _has_listener(node: Any, name: str) -> bool:
    return any(i.node_name == "policy" for i in node.get_subscriptions_info_by_topic(name))


def _expected(settings: Settings, robot: Robot) -> Iterator[Stream]:
    for entry, _ in load_rig(settings.rig, robot, settings.driver.file).values():
        for name in entry.topics:
            kind = CameraInfo if name == entry.info else images.kind_on(name)
            timeout_s = settings.policy.image_timeout_s if name == entry.color else 2.0
            yield Stream(Topic(name, kind), timeout_s)
    if not settings.hardware:
        return
    wiring, timeout_s = load_wiring(settings.driver.file, robot), settings.control.state_timeout_s
    if isinstance(wiring, InterbotixWiring):
        for arm in wiring.arms.values():
            yield Stream(Topic(f"{arm.namespace}/joint_states", JointState), timeout_s)
        return
    yield Stream(Topic(wiring.gripper.joint_states, JointState), 1.0)
    yield Stream(Topic(wiring.joint_states, JointState), timeout_s)
    if wiring.wrench:
        yield Stream(Topic(wiring.wrench, topics.WRENCH.message), timeout_s)
