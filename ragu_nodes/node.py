"""What every node shares: settings as parameters, the present episode, and guarded callbacks."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from ragu import msg
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from sensor_msgs.msg import JointState

from ragu_core.arrays import Floats
from ragu_core.control.episode import Episode
from ragu_core.errors import RaguError
from ragu_core.robot.description import load_robot
from ragu_core.settings import declarations
from ragu_nodes import messages, topics
from ragu_nodes.health import HEARTBEAT_S, Health
from ragu_nodes.topics import Topic
from ragu_runtime import sources
from ragu_runtime.events import Reading
from ragu_sim.configuration import configure


class RaguNode(Node):
    """A node with ragu's settings, a robot and a heartbeat."""

    finished = False
    """Set to end the process."""

    def __init__(self, name: str) -> None:
        super().__init__(name, namespace="ragu")
        # rclpy ignores an override that nobody declares, which would hide a misspelling.
        given = {key: value.value for key, value in self._parameter_overrides.items()}
        self.settings = configure(given)
        values = self.settings.flat()
        for key, field in declarations():
            descriptor = ParameterDescriptor(description=field.description, read_only=True)
            if not self.has_parameter(key):  # use_sim_time is rclpy's own
                self.declare_parameter(key, values[key], descriptor, ignore_override=True)
        self.robot = load_robot(self.settings.robot)
        self.episode = Episode()
        health = Health(self, self.robot.name, self.figures)
        self.report = health.report
        self.steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(HEARTBEAT_S, health.publish, clock=self.steady)

    def now_ns(self) -> int:
        return self.get_clock().now().nanoseconds

    def every(self, period_s: float, callback: Callable[[], None]) -> None:
        """A timer that a change of the computer's date cannot stall."""
        clock = self.get_clock() if self.settings.use_sim_time else self.steady
        self.create_timer(period_s, callback, clock=clock)

    def guarded(self, callback: Callable[..., None]) -> Callable[..., None]:
        """A RaguError from the callback is reported, and the node carries on."""

        def call(*message: Any) -> None:
            try:
                callback(*message)
            except RaguError as error:
                self.report(str(error))

        return call

    def listen(self, topic: Topic, callback: Callable[[Any], None]) -> None:
        topic.subscribe(self, self.guarded(callback))

    def serve(self, verb: str, act: Callable[[Any], object], **options: Any) -> None:
        """`act` takes the request and may be a coroutine. A RaguError from it is the refusal."""

        async def answer(request: Any, response: Any) -> Any:
            try:
                if inspect.isawaitable(pending := act(request)):
                    await pending
                response.success = True
            except RaguError as error:
                response.message = str(error)
            return response

        self.create_service(topics.service_type(verb), topics.service(verb), answer, **options)

    def follow_episodes(self, on_new: Callable[[], None]) -> None:
        """Keep `episode` up to date, and call `on_new` when another one starts."""

        def update(message: msg.Episode) -> None:
            before, self.episode = self.episode, messages.to_episode(message)
            if self.episode.id != before.id:
                on_new()

        self.listen(topics.EPISODE, update)

    def feed(self, wanted: Iterable[str], add: Callable[[Reading], object]) -> None:
        """Pass each message from those sensors to `add`."""

        def receive(source: str, message: Any) -> None:
            from ragu_nodes.readings import value_of  # control has no use for OpenCV

            add(Reading(source, messages.stamp_of(message.header), partial(value_of, message)))

        for source in wanted:
            if source == sources.JOINTS:
                self.listen_to_joints(lambda *state: add(Reading.of(sources.JOINTS, *state)))
            elif source != sources.STATE:
                self.listen(topics.of_source(source), partial(receive, source))

    def listen_to_joints(self, add: Callable[[int, Floats], object]) -> None:
        def receive(message: JointState) -> None:
            # A robot's own bringup may repeat old positions there, with new stamps.
            if message.header.frame_id == topics.HARDWARE_FRAME or not self.settings.hardware:
                add(messages.stamp_of(message.header), messages.to_joints(self.robot, message))

        self.listen(topics.JOINT_STATES, receive)

    def second_publisher(self, names: Sequence[str]) -> str | None:
        """Says so if any of those topics has one."""
        shared = (name for name in names if self.count_publishers(name) > 1)
        return next((f"there is a second publisher on {name}" for name in shared), None)

    def check_alone(self, names: Sequence[str]) -> None:
        if problem := self.second_publisher(names):
            raise RaguError(problem)

    def figures(self) -> dict[str, object]:
        """Values for /diagnostics."""
        return {}

    def close(self) -> None:
        """Called once, before the process ends."""
