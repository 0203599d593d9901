"""What every node shares: settings as parameters, the present episode, and guarded callbacks."""

import inspect
from collections.abc import Callable, Sequence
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
from ragu_core.observing import Observer
from ragu_core.robot.description import load_robot
from ragu_core.settings import declarations
from ragu_nodes import messages, topics
from ragu_nodes.health import HEARTBEAT_S, Health
from ragu_nodes.topics import Topic
from ragu_sim.configuration import configure


class RaguNode(Node):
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
        self._steps, self._sequence = topics.STEPS.publisher(self), 0
        self._faults = topics.FAULT.publisher(self)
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

    def follow_episodes(
        self, on_new: Callable[[], None], on_stop: Callable[[], None] = lambda: None
    ) -> None:
        """Keep `episode` up to date. Call `on_new` when another one starts, and `on_stop` when
        this one has been stopped, even if it has been resumed since."""

        def update(message: msg.Episode) -> None:
            before, self.episode = self.episode, messages.to_episode(message)
            if self.episode.id != before.id:
                on_new()
            elif before.running and (
                self.episode.stopped or self.episode.since_ns != before.since_ns
            ):
                on_stop()

        self.listen(topics.EPISODE, update)

    def feed(self, observer: Observer, then: Callable[[], None] = lambda: None) -> None:
        """Pass the sensors that `observer` wants to it, and call `then` after each message."""

        from ragu_nodes import images  # control has no use for OpenCV

        def add(to: Callable[[int, Any], None], stamp_ns: int, value: Any) -> None:
            to(stamp_ns, value)
            then()

        def connect(topic: Topic, to: Callable[[int, Any], None], convert: Callable) -> None:
            self.listen(topic, lambda m: add(to, messages.stamp_of(m.header), convert(m)))

        self.listen_to_joints(partial(add, observer.add_joints))
        for camera in observer.cameras:
            connect(topics.image(camera), partial(observer.add_image, camera), images.to_rgb)
        if observer.needs_objects:
            connect(topics.OBJECTS, observer.add_objects, messages.to_objects)

    def listen_to_joints(self, add: Callable[[int, Floats], None]) -> None:
        def receive(message: JointState) -> None:
            # A robot's own bringup may repeat old positions there, with new stamps.
            if message.header.frame_id == topics.HARDWARE_FRAME or not self.settings.hardware:
                add(messages.stamp_of(message.header), messages.to_joints(self.robot, message))

        self.listen(topics.JOINT_STATES, receive)

    def ask_to_stop(self, episode: int, cause: RaguError) -> None:
        """Have control stop the arm, since that episode cannot go on."""
        self._faults.publish(msg.Episode(id=episode, fault=str(cause)))

    def check_alone(self, names: Sequence[str]) -> None:
        for name in names:
            if self.count_publishers(name) > 1:
                raise RaguError(f"there is a second publisher on {name}")

    def note(
        self,
        call: str,
        now_ns: int,
        used: messages.Used = (),
        values: Floats | None = None,
        **rest: Any,
    ) -> None:
        """Tell any recorder about a call into the library, so that it can be replayed."""
        self._sequence += 1
        if self._steps.get_subscription_count():
            step = msg.Step(node=self.get_name(), call=call, sequence=self._sequence, **rest)
            step.now_ns, step.topics, step.keys = now_ns, [t for t, _ in used], [k for _, k in used]
            if values is not None:
                step.values = messages.doubles(values)
            self._steps.publish(step)

    def figures(self) -> dict[str, object]:
        """Values for /diagnostics."""
        return {}

    def close(self) -> None:
        """Called once, before the process ends."""


def used_by(observer: Observer) -> list[tuple[str, int]]:
    return [(topics.of_source(source).name, stamp_ns) for source, stamp_ns in observer.used]
