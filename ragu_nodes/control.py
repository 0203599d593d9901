"""Every tick: the one publisher of commands. It also owns the episode."""

import math
import statistics
import time
import uuid
from collections import deque
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import WrenchStamped
from ragu import msg, srv
from std_msgs.msg import String
from std_srvs.srv import Trigger

from ragu_core.control.supervisor import Supervisor
from ragu_core.control.tick_counter import TickCounter
from ragu_core.errors import InputError, RaguError
from ragu_core.perception.instruction import check_task_length
from ragu_nodes import messages, topics
from ragu_nodes.environment import prefer_this_thread
from ragu_nodes.graph import node_names
from ragu_nodes.node import RaguNode
from ragu_nodes.run_record import describe_run

_OURS_ALONE = [t.name for t in (topics.COMMAND, topics.CHUNK, topics.CORRECTED_CHUNK)]


class ControlNode(RaguNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._supervisor = Supervisor(self.robot, self.settings, run=uuid.uuid4().hex)
        self._controller = self._supervisor.controller
        self._watchdog = self._controller.watchdog
        self._ticks = TickCounter(self.robot.period_ns)
        self._commands_sent = 0
        self._took_s: deque[float] = deque(maxlen=100)
        self._task = self.settings.task
        needed = (node for node in node_names(self.settings) if node != "console")
        self._heard_at = {f"ragu/{node}": -math.inf for node in needed}
        self._arm = msg.ArmState(reason="its driver is not running")
        self._sensors: set[str] = set()
        self._commands = topics.COMMAND.publisher(self)
        self._episodes = topics.EPISODE.publisher(self)
        topics.RUN.publisher(self).publish(describe_run(self.settings))
        self._announce()
        self.listen_to_joints(self._controller.set_joints)
        self.listen(topics.CORRECTED_CHUNK, self._on_chunk)
        self.listen(topics.TASK, self._on_task)
        self.listen(topics.DIAGNOSTICS, self._on_diagnostics)
        self.listen(topics.WRENCH, self._on_wrench)
        self.listen(topics.ARM, partial(setattr, self, "_arm"))
        self.create_service(srv.StartEpisode, topics.START, partial(self._on_request, "start"))
        for verb in ("done", "stop", "resume", "home"):
            self.create_service(Trigger, topics.service(verb), partial(self._on_request, verb))
        self.every(self.robot.period_s, self._tick)
        prefer_this_thread()

    def figures(self) -> dict[str, object]:
        return {
            "holding": self._controller.holding or "",
            "ticks": self._ticks.ticks,
            "tick_hz": round(self._ticks.rate_hz, 3),
            "missed_ticks": self._ticks.missed,
            "commands": self._commands_sent,
            "tick_ms": round(1000 * statistics.median(self._took_s or [0]), 3),
        }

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
        if self.episode.running or self.episode.homing:
            try:
                self._check_may_move()
                if self.episode.running and (silent := self._silent()):
                    self._apply("hold", silent)
            except RaguError as error:
                self._apply("stop", str(error))
        if self._command():
            self._took_s.append(time.perf_counter() - started)
        if self.episode.fault:
            self.report(f"stopped: {self.episode.fault}")
        elif was_following and controller.holding and self.episode.running:
            self.report(f"holding the arm: {controller.holding}")
        elif controller.workspace.objection:
            self.report(f"going no further: {controller.workspace.objection}")

    def _command(self) -> bool:
        now_ns = self.now_ns()
        command = self._supervisor.tick(now_ns)
        if command is not None:
            run = self.episode.run
            self._commands.publish(messages.from_joints(self.robot, now_ns, command, run))
            self._commands_sent += 1
        self._note("tick", now_ns, values=command)
        self._announce()
        return command is not None

    def _check_may_move(self) -> None:
        if self.settings.hardware and self._arm.run != self.episode.run:
            raise RaguError(f"the arm is disarmed: {self._arm.reason or 'another run has it'}")
        self.check_alone(_OURS_ALONE)

    def _silent(self) -> str | None:
        since = time.monotonic() - self.settings.control.node_timeout_s
        silent = [node for node, heard_at in self._heard_at.items() if heard_at < since]
        return f"waiting for {', '.join(silent)}" if silent else None

    def _on_chunk(self, message: msg.ActionChunk) -> None:
        if message.episode != self.episode.id or not self.episode.running:
            return
        now_ns, used = self.now_ns(), [(topics.CORRECTED_CHUNK.name, messages.checksum(message))]
        try:
            sensors = messages.sensors_of(message)
            for name in sensors.keys() - self._sensors:
                topics.sensor(name).subscribe(self, partial(self._on_sensor, name), raw=True)
                self._sensors.add(name)
            self._controller.set_chunk(messages.to_chunk(self.robot, message), now_ns, sensors)
            self._note("chunk", now_ns, used)
        except InputError as error:
            self._controller.refuse(now_ns, error)
            self._note("hold", now_ns, text=str(error))
            raise

    def _on_sensor(self, name: str, serialized: bytes) -> None:
        if name in self._watchdog.sensor_stamps_ns:
            self._watchdog.sensor_stamps_ns[name] = messages.stamp_in(serialized)

    def _on_wrench(self, message: WrenchStamped) -> None:
        force = message.wrench.force
        self._watchdog.force_n = math.hypot(force.x, force.y, force.z)

    def _on_task(self, message: String) -> None:
        """A new task restarts a running episode, and is otherwise kept for the next start."""
        check_task_length(message.data)
        self._task = message.data
        if self.episode.running and self._task != self.episode.task:
            self._apply("start", self._task, self.episode.seed)

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.name in self._heard_at:
                self._heard_at[status.name] = time.monotonic()

    def _on_request(
        self, verb: str, request: srv.StartEpisode.Request, response: Trigger.Response
    ) -> Trigger.Response:
        try:
            if verb in ("start", "home") or (verb == "resume" and self.episode.active):
                self._check_may_move()
            if verb == "start":
                check_task_length(request.task)
                if silent := self._silent():
                    raise RaguError(silent)
                self._apply(verb, request.task or self._task, request.seed)
                self._task = self.episode.task
            else:
                self._apply(verb)
            response.success = True
        except RaguError as error:
            response.message = str(error)
        return response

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
        watchdog = self._watchdog
        state = [(topics.JOINT_STATES.name, watchdog.measured[0])] if watchdog.measured else []
        used = [*used, *state, *watchdog.sensor_stamps_ns.items()]
        self.note(call, now_ns, used, force_n=watchdog.force_n, **rest)
