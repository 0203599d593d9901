"""Every tick: the one publisher of commands. It also owns the episode."""

import time
import uuid
from functools import partial
from typing import Any

from ragu import msg, srv
from std_msgs.msg import String

from orpa_core.correction.urgent import is_for_control, obey
from orpa_core.feedback import Feedback, Kind
from orpa_core.language import MAX_CHARACTERS, understand_urgent
from ragu_core.control.supervisor import Supervisor
from ragu_core.control.tick_counter import TickCounter
from ragu_core.errors import InputError, RaguError
from ragu_core.perception.instruction import check_task_length
from ragu_nodes import messages, topics
from ragu_nodes.environment import prefer_this_thread
from ragu_nodes.feedback_line import FeedbackLine
from ragu_nodes.graph import node_names
from ragu_nodes.health import Roster
from ragu_nodes.node import RaguNode
from ragu_nodes.run_record import describe_run
from ragu_nodes.sensor_watch import SensorWatch

_OURS_ALONE = [t.name for t in (topics.COMMAND, topics.CHUNK, topics.CORRECTED_CHUNK)]
# The shares of a tick that reading feedback may take, and answering it.
_READING_SHARE, _ANSWERING_SHARE = 0.5, 0.1


class ControlNode(RaguNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._supervisor = Supervisor(self.robot, self.settings, run=uuid.uuid4().hex)
        self._controller = self._supervisor.controller
        self._sensors = SensorWatch(self, self._controller.watchdog)
        needed = (node for node in node_names(self.settings) if node != "console")
        self._roster = Roster(self, needed, self.settings.control.node_timeout_s)
        self._ticks = TickCounter(self.robot.period_ns)
        self._task = self.settings.task
        self._arm = msg.ArmState(reason="its driver is not running")
        self._commands = topics.COMMAND.publisher(self)
        self._episodes = topics.EPISODE.publisher(self)
        topics.RUN.publisher(self).publish(describe_run(self.settings))
        self._announce()
        self._feedback = FeedbackLine(self, self.settings.feedback.repeat_window_s, None)
        self.listen_to_joints(self._controller.set_joints)
        self.listen(topics.CORRECTED_CHUNK, self._on_chunk)
        self.listen(topics.FAULT, self._on_fault)
        self.listen(topics.TASK, self._on_task)
        self.listen(topics.ARM, partial(setattr, self, "_arm"))
        self.serve("start", self._on_start)
        for verb in ("done", "stop", "resume", "home"):
            self.serve(verb, partial(self._on_request, verb))
        self.every(self.robot.period_s, self._tick)
        prefer_this_thread()

    def figures(self) -> dict[str, object]:
        return {"holding": self._controller.holding or "", **self._ticks.figures()}

    def close(self) -> None:
        """Brake before leaving, so that the stream of commands ends at rest."""
        self._apply("done")
        while self._command():
            time.sleep(self.robot.period_s)

    def _tick(self) -> None:
        controller, was_following = self._controller, self._controller.holding is None
        started = time.perf_counter()
        if self.episode.id:
            self._ticks.count(self.now_ns() if self.settings.use_sim_time else time.monotonic_ns())
        self._hear()
        if self.episode.running or self.episode.homing:
            try:
                self._check_may_move()
                if self.episode.running and (silent := self._roster.absence()):
                    self._apply("hold", silent)
            except RaguError as error:
                self._apply("stop", str(error))
        if self._command():
            self._ticks.commanded(time.perf_counter() - started)
        if self.episode.fault:
            self.report(f"stopped: {self.episode.fault}")
        elif was_following and controller.holding and self.episode.running:
            self.report(f"holding the arm: {controller.holding}")
        elif controller.workspace.objection:
            self.report(f"going no further: {controller.workspace.objection}")

    def _hear(self) -> None:
        """Obey the urgent words among all that have come since the last tick."""
        began_s, answering_s = time.perf_counter(), 0.0
        for identity, text in self._feedback.take():
            heard = understand_urgent(text)
            now_s = time.perf_counter()
            if heard and is_for_control(heard, self.episode):
                act = partial(self._obey, heard, text)
                if answering_s < _ANSWERING_SHARE * self.robot.period_s:
                    self._feedback.answer(identity, text, heard, act)
                    answering_s += time.perf_counter() - now_s
                elif heard.kind == Kind.STOP:
                    obey(heard, self.episode, self.robot, self._request)
            elif heard:
                self._feedback.is_new(identity, text)  # or a steady "open" would count at a stop
            if now_s - began_s > _READING_SHARE * self.robot.period_s:
                return

    def _obey(self, heard: Feedback, text: str) -> Feedback:
        self._note("hear", self.now_ns(), text=text[:MAX_CHARACTERS])
        return obey(heard, self.episode, self.robot, self._request)

    def _command(self) -> bool:
        now_ns = self.now_ns()
        command = self._supervisor.tick(now_ns)
        if command is not None:
            run = self.episode.run
            self._commands.publish(messages.from_joints(self.robot, now_ns, command, run))
        self._note("tick", now_ns, values=command)
        self._announce()
        return command is not None

    def _check_may_move(self) -> None:
        if self.settings.hardware and self._arm.run != self.episode.run:
            raise RaguError(f"the arm is disarmed: {self._arm.reason or 'another run has it'}")
        self.check_alone(_OURS_ALONE)

    def _on_chunk(self, message: msg.ActionChunk) -> None:
        if message.episode != self.episode.id or not self.episode.running:
            return
        now_ns, used = self.now_ns(), [(topics.CORRECTED_CHUNK.name, messages.checksum(message))]
        try:
            self._sensors.watch(sensors := messages.sensors_of(message))
            self._controller.set_chunk(messages.to_chunk(self.robot, message), now_ns, sensors)
            self._note("chunk", now_ns, used)
        except InputError as error:
            self._controller.refuse(now_ns, error)
            self._note("hold", now_ns, text=str(error))
            raise

    def _on_fault(self, message: msg.Episode) -> None:
        if message.id == self.episode.id and self.episode.running:
            self._apply("stop", message.fault)

    def _on_task(self, message: String) -> None:
        """A new task restarts a running episode, and is otherwise kept for the next start."""
        check_task_length(message.data)
        self._task = message.data
        if self.episode.running and self._task != self.episode.task:
            self._apply("start", self._task, self.episode.seed)

    def _on_start(self, request: srv.StartEpisode.Request) -> None:
        self._check_may_move()
        check_task_length(request.task)
        if silent := self._roster.absence():
            raise RaguError(silent)
        self._apply("start", request.task or self._task, request.seed)
        self._task = self.episode.task

    def _on_request(self, verb: str, _: object) -> None:
        self._request(verb)

    def _request(self, verb: str, text: str = "") -> None:
        if verb in ("home", "open") or (verb == "resume" and self.episode.active):
            self._check_may_move()
        self._apply(verb, text)

    def _apply(self, verb: str, text: str = "", seed: int = 0) -> None:
        now_ns = self.now_ns()
        self._supervisor.apply(verb, now_ns, text, seed)
        self._note(verb, now_ns, text=text, seed=seed)
        self._announce()

    def _announce(self) -> None:
        if self.episode != self._supervisor.episode:
            self.episode = self._supervisor.episode
            self._episodes.publish(messages.from_episode(self.episode))

    def _note(self, call: str, now_ns: int, used: messages.Used = (), **rest: Any) -> None:
        force_n = self._controller.watchdog.force_n
        self.note(call, now_ns, [*used, *self._sensors.used()], force_n=force_n, **rest)
