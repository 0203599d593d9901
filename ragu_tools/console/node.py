"""The console as an ordinary node. No other node waits for it."""

import os
import uuid
from functools import partial

from diagnostic_msgs.msg import DiagnosticStatus
from ragu import msg
from rclpy.task import Future
from std_msgs.msg import String

from orpa_core.feedback import Kind
from ragu_nodes import messages, route_messages, topics
from ragu_nodes.graph import node_names
from ragu_nodes.health import Roster
from ragu_nodes.node import RaguNode
from ragu_tools.console.cameras import Cameras
from ragu_tools.console.markers import to_markers
from ragu_tools.console.panel import Panel
from ragu_tools.console.picture import Painter
from ragu_tools.console.scene import Scene
from ragu_tools.console.server import HOST, open_server

_DRAW_S, _CAMERAS_S = 0.1, 0.25
_SILENT_S = 2.0
_FIGURES = {"tick_hz": "{} Hz", "missed_ticks": "{} ticks missed", "inference_ms": "{} ms a chunk"}


class ConsoleNode(RaguNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        os.nice(10)
        verbs = [["start", "done", "resume", "home"]]
        verbs += [["enable", "disable", "recover"]] * self.settings.hardware
        self._verbs = {v: topics.client(self, v) for row in (["stop"], *verbs) for v in row}
        self._feedback, self._tasks = topics.FEEDBACK.publisher(self), topics.TASK.publisher(self)
        self._markers = topics.MARKERS.publisher(self)
        self._joints, self._paths, self._chunk = self.robot.home, msg.Paths(), msg.ActionChunk()
        self._arm = msg.ArmState(reason="its driver is not running")
        self._roster = Roster(self, node_names(self.settings), _SILENT_S)
        self._painter, self._cameras = Painter(self.robot), Cameras(self)

        self._server = open_server(self.settings.console.port)
        self._scene = Scene(
            self._server, self.robot, self._painter.picture(self._joints, None, None, -1)
        )
        self._panel = Panel(
            self._server.gui,
            self.settings.task,
            [arm.name for arm in self.robot.arms],
            verbs,
            call=self._call,
            say=lambda text: self._feedback.publish(
                msg.Feedback(id=uuid.uuid4().hex, text=_sendable(text))
            ),
            set_task=lambda text: self._tasks.publish(String(data=_sendable(text))),
        )
        self.follow_episodes(self._on_episode)
        self.listen_to_joints(lambda _, joints: setattr(self, "_joints", joints))
        for topic, kept_as in (
            (topics.CANDIDATES, "_paths"),
            (topics.CORRECTED_CHUNK, "_chunk"),
            (topics.ARM, "_arm"),
        ):
            self.listen(topic, partial(setattr, self, kept_as))
        self.listen(topics.FEEDBACK_REPLY, self._on_reply)
        self.create_timer(_DRAW_S, self.guarded(self._draw), clock=self.steady)
        self.create_timer(_CAMERAS_S, self.guarded(self._show_cameras), clock=self.steady)
        self.get_logger().info(f"the console is at {self.figures()['address']}")

    def figures(self) -> dict[str, object]:
        return {"address": f"http://{HOST}:{self._server.get_port()}"}

    def close(self) -> None:
        self._server.stop()

    def _call(self, verb: str, task: str) -> None:
        def answered(future: Future) -> None:
            answer = future.result()
            self._panel.show_answer(verb, answer.message or "ok", not answer.success)

        client = self._verbs[verb]
        fields = {"task": _sendable(task)} if verb == "start" else {}
        client.call_async(client.srv_type.Request(**fields)).add_done_callback(answered)
        if not client.service_is_ready():
            self._panel.show_answer(verb, f"nothing serves {client.srv_name}", True)

    def _on_episode(self) -> None:
        self._panel.task.value = self.episode.task or self._panel.task.value

    def _on_reply(self, reply: msg.FeedbackReply) -> None:
        self._panel.show_answer(reply.text, reply.meaning, reply.kind == Kind.REFUSE.value)

    def _draw(self) -> None:
        watched, episode = self._markers.get_subscription_count(), self.episode
        if not (watched or self._server.get_clients()):
            return
        statuses = self._roster.statuses()
        self._panel.show_state(*self._state(_figures(statuses["control"]).get("holding", "")))
        self._panel.show_health({name: _summary(status) for name, status in statuses.items()})
        planned = episode.running and self._chunk.episode == episode.id
        routed = episode.active and self._paths.episode == episode.id
        picture = self._painter.picture(
            self._joints,
            route_messages.to_routes(self._paths) if routed else None,
            messages.to_chunk(self.robot, self._chunk) if planned else None,
            self._chunk.candidate if planned else -1,
        )
        self._scene.show(picture)
        if watched:
            root = self.robot.model.frames[1].name
            self._markers.publish(to_markers(picture, messages.header(self.now_ns(), root)))

    def _show_cameras(self) -> None:
        for camera, pixels, frame in self._cameras.news() if self._server.get_clients() else ():
            self._panel.show_image(camera, pixels)
            if frame:
                self._scene.show_depth(camera, frame, self._joints)

    def _state(self, holding: str) -> tuple[str, bool]:
        episode = self.episode
        if episode.stopped:
            return f"Stopped: {episode.fault or 'by the operator'}", True
        if self.settings.hardware and not self._arm.run:
            return f"Disarmed: {self._arm.reason}", True
        if episode.active:
            return (f"Holding: {holding}", True) if holding else ("Running", False)
        return "Going home" if episode.homing else "No episode", False


def _figures(status: DiagnosticStatus | None) -> dict[str, str]:
    return {pair.key: pair.value for pair in status.values} if status else {}


def _summary(status: DiagnosticStatus | None) -> tuple[str, bool]:
    """A line about a node, and whether it is bad news."""
    if not status:
        return "silent", True
    values = _figures(status)
    figures = [form.format(values[key]) for key, form in _FIGURES.items() if key in values]
    return ", ".join([status.message, *figures]), status.level != status.OK


def _sendable(text: str) -> str:
    return text.encode(errors="replace").decode()
