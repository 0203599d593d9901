"""The control unit's node: its timer, its services, and what it learns of the other nodes."""

import time
import uuid
from functools import partial
from typing import Any

from ragu import msg
from rclpy.callback_groups import CallbackGroup

from ragu_core.control.supervisor import Verb
from ragu_core.control.tick_counter import TickCounter
from ragu_nodes import messages, topics
from ragu_nodes.carriers import to_words
from ragu_nodes.environment import prefer_this_thread
from ragu_nodes.graph import node_names
from ragu_nodes.health import Roster
from ragu_nodes.run_record import describe_run
from ragu_nodes.unit_node import UnitNode
from ragu_runtime.events import Command, Readiness, Reading, Request, Tick, Words
from ragu_runtime.units.control import ControlUnit

_OURS_ALONE = [t.name for t in (topics.COMMAND, topics.CHUNK, topics.CORRECTED_CHUNK)]
_SERVED = (Verb.START, Verb.CONFIRM, Verb.DONE, Verb.STOP, Verb.RESUME, Verb.HOME)
_READING_SHARE = 0.5  # of a tick, at most, goes on reading feedback


class _NeverCalled(CallbackGroup):
    """Keeps the executor away from a subscription that its node reads by itself."""

    def can_execute(self, entity: object) -> bool:
        return False


class ControlNode(UnitNode):
    """The one publisher of commands."""

    unit: ControlUnit

    def __init__(self, name: str) -> None:
        super().__init__(name)
        unit = ControlUnit(self.robot, self.settings, run=uuid.uuid4().hex)
        self.drive(unit, by_hand=(Words, Request, Readiness))
        self._watched = set(unit.sources)
        needed = (node for node in node_names(self.settings) if node != "console")
        self._roster = Roster(self, needed, self.settings.control.node_timeout_s)
        self._ticks, self._has_commanded = TickCounter(self.robot.period_ns), False
        self._arm = msg.ArmState(reason="its driver is not running")
        self.listen(topics.ARM, partial(setattr, self, "_arm"))
        self._feedback = [
            topic.subscribe(self, lambda _: None, callback_group=_NeverCalled())
            for topic in (topics.FEEDBACK_TEXT, topics.FEEDBACK)
        ]
        topics.RUN.publisher(self).publish(describe_run(self.settings))
        self.publish(unit.episode)
        for verb in _SERVED:
            self.serve(verb.value, partial(self._on_request, verb))
        self.every(self.robot.period_s, self._tick)
        prefer_this_thread()

    def figures(self) -> dict[str, object]:
        return {"holding": self.unit.controller.holding or "", **self._ticks.figures()}

    def publish(self, event: object) -> None:
        self.episode = self.unit.episode
        self._has_commanded |= isinstance(event, Command)
        super().publish(event)

    def close(self) -> None:
        """Brake before leaving, so that the stream of commands ends at rest."""
        self.deliver(Request(Verb.DONE))
        while self._command():
            time.sleep(self.robot.period_s)

    def _tick(self) -> None:
        started = time.perf_counter()
        if self.episode.id:
            self._ticks.count(self.now_ns() if self.settings.use_sim_time else time.monotonic_ns())
        self.deliver(self._readiness())
        self._read_feedback()
        if self._command():
            self._ticks.commanded(time.perf_counter() - started)
        self._watch_sensors()

    def _command(self) -> bool:
        self._has_commanded = False
        self.deliver(Tick())
        return self._has_commanded

    def _read_feedback(self) -> None:
        """All that has come since the last tick. The executor would take a hundred times as long
        over each message, and fall behind in a flood."""
        until = time.perf_counter() + _READING_SHARE * self.robot.period_s
        waiting = self._feedback
        while waiting and time.perf_counter() < until:
            taken = [(each, each.handle.take_message(each.msg_type, False)) for each in waiting]
            waiting = [subscription for subscription, message in taken if message]
            for message, _ in (message for _, message in taken if message):
                self.deliver(to_words(self, message))

    def _readiness(self) -> Readiness:
        forbidden = self.second_publisher(_OURS_ALONE)
        if self.settings.hardware and self._arm.run != self.episode.run:
            forbidden = f"the arm is disarmed: {self._arm.reason or 'another run has it'}"
        return Readiness(forbidden or "", self._roster.absence() or "")

    def _watch_sensors(self) -> None:
        """Of the policy's images the unit wants only the stamps, so none is decoded."""
        for source in set(self.unit.sources) - self._watched:
            topics.sensor(source).subscribe(self, partial(self._on_sensor, source), raw=True)
            self._watched.add(source)

    def _on_sensor(self, source: str, serialized: bytes) -> None:
        self.deliver(Reading.of(source, messages.stamp_in(serialized), None))

    def _on_request(self, verb: Verb, request: Any) -> None:
        self.deliver(self._readiness())
        asked = Request(verb, request.task, request.seed) if verb == Verb.START else Request(verb)
        if refusal := self.deliver(asked, report=False):
            raise refusal
