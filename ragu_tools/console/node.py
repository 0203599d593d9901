"""The console as an ordinary node. No other node waits for it."""

import os
import time
from functools import partial

from geometry_msgs.msg import PoseArray
from ragu import msg

from ragu_core.control.chunk import Chunk
from ragu_nodes import messages, route_messages, topics
from ragu_nodes.graph import node_names
from ragu_nodes.health import Roster
from ragu_nodes.node import RaguNode
from ragu_tools.console.cameras import Cameras, data_url
from ragu_tools.console.headline import Headline, Line, health
from ragu_tools.console.link import Link
from ragu_tools.console.markers import to_markers
from ragu_tools.console.orders import Orders
from ragu_tools.console.picture import LEGEND, Painter
from ragu_tools.console.scene import Scene
from ragu_tools.console.server import HOST, open_server

_STATE_S, _DRAW_S, _CAMERAS_S = 0.1, 0.1, 0.25
_SILENT_S = 2.0


class ConsoleNode(RaguNode):
    """Serves the operator's page, keeps it up to date, and publishes markers for RViz."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._verbs = ["start", "done", "resume", "home"]
        if self.settings.hardware:
            self._verbs += ["confirm", "enable", "disable", "recover"]
        self._markers = topics.MARKERS.publisher(self)
        self._joints, self._paths, self._chunk = self.robot.home, msg.Paths(), msg.ActionChunk()
        self._arm, self._objects = msg.ArmState(reason="its driver is not running"), PoseArray()
        self._outcomes: list[msg.SimOutcome] = []
        self._roster = Roster(self, node_names(self.settings), _SILENT_S)
        self._painter, self._cameras = Painter(self.robot), Cameras(self)
        self._headline = Headline()
        self._orders = Orders(self, self._verbs, lambda: not self._roster.statuses()["control"])
        self._link = Link(self._orders.obey)
        first = self._painter.picture(self._joints, None, None, -1)
        self._server = open_server(self.settings.console.port, self._link)
        self._scene = Scene(self._server, self.robot, first)
        os.nice(5)  # this thread, which draws; the server's, which carries a stop, stays as it is

        self.follow_episodes(lambda: None)
        self.listen_to_joints(lambda _, joints: setattr(self, "_joints", joints))
        for topic, kept_as in (
            (topics.CANDIDATES, "_paths"),
            (topics.CORRECTED_CHUNK, "_chunk"),
            (topics.ARM, "_arm"),
            (topics.OBJECTS, "_objects"),
        ):
            self.listen(topic, partial(setattr, self, kept_as))
        self.listen(topics.SIM_OUTCOME, self._outcomes.append)
        for period_s, show in (
            (_STATE_S, self._show_state),
            (_DRAW_S, self._draw),
            (_CAMERAS_S, self._show_cameras),
        ):
            self.create_timer(period_s, self.guarded(show), clock=self.steady)
        self.get_logger().info(f"the console is at {self.figures()['address']}")

    def figures(self) -> dict[str, object]:
        return {"address": f"http://{HOST}:{self._server.get_port()}"}

    def close(self) -> None:
        self._server.stop()

    def _show_state(self) -> None:
        """The page takes this as the node's heartbeat, so no message from outside may fail it."""
        episode, statuses, chunk = self.episode, self._roster.statuses(), self._chunk
        is_disarmed = self.settings.hardware and not self._arm.run
        headline, cause = self._headline.update(
            episode,
            statuses,
            planned=chunk.episode == episode.id and chunk.observed_ns >= episode.since_ns,
            disarmed=self._arm.reason if is_disarmed else None,
            stop_is_overdue=self._orders.stop_is_overdue(),
            has_found=self._cameras.has_found,
        )
        state = {
            "at_s": time.monotonic(),
            "headline": headline,
            "cause": cause,
            "outcome": self._outcome(),
            "task": episode.task or self.settings.task,
            "answers": self._orders.answers(),
            "health": health(statuses),
            "verbs": self._verbs,
            "arms": [arm.name for arm in self.robot.arms],
            "legend": LEGEND,
        }
        self._link.show("state", state)

    def _outcome(self) -> Line:
        if not self._outcomes:
            return Line("")
        last, successes = self._outcomes[-1], sum(outcome.success for outcome in self._outcomes)
        return Line(
            f"Last episode: {'success' if last.success else 'failure'} after "
            f"{last.duration_s:.1f} s, seed {last.seed}. "
            f"{successes} of {len(self._outcomes)} succeeded.",
            "good" if last.success else "bad",
        )

    def _playing(self) -> Chunk | None:
        if self.episode.running and self._chunk.episode == self.episode.id:
            return messages.to_chunk(self.robot, self._chunk)
        return None

    def _draw(self) -> None:
        watched, episode = self._markers.get_subscription_count(), self.episode
        if not (watched or self._server.get_clients()):
            return
        chunk = self._playing()
        routed = episode.active and self._paths.episode == episode.id
        picture = self._painter.picture(
            self._joints,
            route_messages.to_routes(self._paths) if routed else None,
            chunk,
            self._chunk.candidate if chunk else -1,
        )
        self._scene.show(picture)
        self._scene.show_objects(messages.to_objects(self._objects))
        if watched:
            root = self.robot.model.frames[1].name
            self._markers.publish(to_markers(picture, messages.header(self.now_ns(), root)))

    def _show_cameras(self) -> None:
        for camera, pixels, frame in self._cameras.news() if self._link.pages else ():
            self._link.show("camera", data_url(pixels), camera)
            if frame and self._server.get_clients():
                self._scene.show_depth(camera, frame, self._joints)
