"""Every tick: the one publisher of commands. It also owns the episode."""

import time
from collections.abc import Callable
from functools import partial

from diagnostic_msgs.msg import DiagnosticArray
from ragu import msg, srv
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from ragu_core.control.controller import Controller
from ragu_core.control.episode import Episode
from ragu_core.control.tick_counter import TickCounter
from ragu_core.errors import InputError, RaguError
from ragu_core.perception.instruction import check_task_length
from ragu_nodes import messages, topics
from ragu_nodes.graph import node_names
from ragu_nodes.node import RaguNode

_SILENT_NS = 3 * 10**9


class ControlNode(RaguNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._controller = Controller(self.robot, self.settings.control)
        self._ticks = TickCounter(self.robot.period_ns)
        self._commands_sent = 0
        self._task = self.settings.task
        self._heard_ns = {f"ragu/{node}": 0 for node in node_names(self.settings)}
        self._commands = topics.COMMAND.publisher(self)
        self._episodes = topics.EPISODE.publisher(self)
        self._episodes.publish(messages.from_episode(self.episode))
        self.listen(topics.JOINT_STATES, self._on_joints)
        self.listen(topics.CORRECTED_CHUNK, self._on_chunk)
        self.listen(topics.TASK, self._on_task)
        self.listen(topics.DIAGNOSTICS, self._on_diagnostics)
        self.create_service(srv.StartEpisode, topics.START, self._on_start)
        for service, change in (
            (topics.DONE, Episode.finish),
            (topics.STOP, Episode.stop),
            (topics.RESUME, lambda episode: episode.resume(self.now_ns())),
        ):
            self.create_service(Trigger, service, partial(self._on_trigger, change))
        self.create_timer(self.robot.period_s, self._tick)

    def figures(self) -> dict[str, object]:
        return {
            "holding": self._controller.holding or "",
            "ticks": self._ticks.ticks,
            "tick_hz": round(self._ticks.rate_hz, 3),
            "missed_ticks": self._ticks.missed,
            "commands": self._commands_sent,
        }

    def close(self) -> None:
        """Brake before leaving, so that the stream of commands ends at rest."""
        self._set_episode(self.episode.finish())
        while self._command(self.now_ns()):
            time.sleep(self.robot.period_s)

    def _tick(self) -> None:
        now_ns, was_following = self.now_ns(), self._controller.holding is None
        if self.episode.id:
            self._ticks.count(now_ns)
        self._command(now_ns)
        if was_following and self._controller.holding:
            self.report(f"holding the arm: {self._controller.holding}")

    def _command(self, now_ns: int) -> bool:
        command = self._controller.tick(now_ns)
        if command is not None:
            self._commands.publish(messages.from_joints(self.robot, now_ns, command))
            self._commands_sent += 1
        return command is not None

    def _on_joints(self, message: JointState) -> None:
        joints = messages.to_joints(self.robot, message)
        self._controller.set_joints(messages.stamp_of(message.header), joints)

    def _on_chunk(self, message: msg.ActionChunk) -> None:
        if message.episode != self.episode.id:
            return
        try:
            self._controller.set_chunk(messages.to_chunk(self.robot, message), self.now_ns())
        except InputError as error:
            self._controller.refuse(self.now_ns(), error)
            raise

    def _on_task(self, message: String) -> None:
        """A new task restarts a running episode, and is otherwise kept for the next start."""
        check_task_length(message.data)
        self._task = message.data
        if self.episode.running and self._task != self.episode.task:
            self._set_episode(self.episode.start(self._task, self.episode.seed, self.now_ns()))

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.name in self._heard_ns:
                self._heard_ns[status.name] = self.now_ns()

    def _on_start(
        self, request: srv.StartEpisode.Request, response: srv.StartEpisode.Response
    ) -> srv.StartEpisode.Response:
        now_ns = self.now_ns()
        try:
            check_task_length(request.task)
            if silent := [node for node, ns in self._heard_ns.items() if now_ns - ns > _SILENT_NS]:
                raise RaguError(f"waiting for {', '.join(silent)}")
            self._set_episode(self.episode.start(request.task or self._task, request.seed, now_ns))
            self._task, response.success = self.episode.task, True
        except RaguError as error:
            response.message = str(error)
        return response

    def _on_trigger(
        self, change: Callable[[Episode], Episode], _: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        self._set_episode(change(self.episode))
        response.success = True
        return response

    def _set_episode(self, episode: Episode) -> None:
        if episode == self.episode:
            return
        self.episode = episode
        if episode.running:
            self._controller.run(episode.since_ns)
        else:
            self._controller.stop(self.now_ns())
        self._episodes.publish(messages.from_episode(episode))
