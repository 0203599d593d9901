"""Once a chunk: run the planner, while the previous chunk is still playing."""

from dataclasses import replace

from ragu import msg
from sensor_msgs.msg import JointState

from ragu_core.control.chunk import Chunk
from ragu_core.guidance.guidance import GaveUpError
from ragu_core.observing import Observer, StaleError
from ragu_core.planner import Planner
from ragu_nodes import messages, route_messages, topics
from ragu_nodes.node import RaguNode, used_by


class PolicyNode(RaguNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._planner = Planner(self.robot, self.settings)
        sampler, timeout_s = self._planner.sampler, self.settings.policy.image_timeout_s
        self._observer = Observer(sampler.cameras, timeout_s, sampler.needs_objects)
        self._candidates = msg.Paths()
        self._playing: Chunk | None = None
        self._playing_key = 0
        self._command: JointState | None = None
        self._inference_ms, self._planned_ns = 0.0, 0
        self._chunks = topics.CHUNK.publisher(self)
        self.follow_episodes(self._on_episode)
        self.listen(topics.CANDIDATES, self._on_candidates)
        self.listen(topics.CORRECTED_CHUNK, self._on_corrected)
        self.listen(replace(topics.COMMAND, depth=1), lambda sent: setattr(self, "_command", sent))
        self.feed(self._observer, then=self._plan)

    def figures(self) -> dict[str, object]:
        return {"inference_ms": round(self._inference_ms, 1)}

    def _on_episode(self) -> None:
        self._planner.start(self.episode.seed)
        self.note("start", self.now_ns(), seed=self.episode.seed)
        self._playing = None
        self._on_candidates(self._candidates)  # they may have overtaken the episode

    def _on_candidates(self, message: msg.Paths) -> None:
        self._candidates = message
        if self.episode.id and message.episode == self.episode.id:
            self._planner.set_candidates(route_messages.to_routes(message))
            used = [(topics.CANDIDATES.name, messages.checksum(message))]
            self.note("candidates", self.now_ns(), used)

    def _on_corrected(self, message: msg.ActionChunk) -> None:
        if message.episode == self.episode.id:
            self._playing = messages.to_chunk(self.robot, message)
            self._playing_key = messages.checksum(message)

    def _plan(self) -> None:
        episode, now_ns = self.episode, self.now_ns()
        if not episode.running or not self._planner.due(now_ns, episode.since_ns):
            return
        try:
            seen = self._observer.observe(now_ns, episode.task)
        except StaleError:
            # After a slow inference, newer images are waiting to be read.
            if now_ns - self._planned_ns < 1e9 * self.settings.policy.image_timeout_s:
                return
            raise
        if not self._planner.due(seen.stamp_ns, episode.since_ns):
            return
        commanded = messages.to_joints(self.robot, self._command) if self._command else None
        try:
            chunk = self._planner.plan(replace(seen, commanded=commanded), self._playing)
        except GaveUpError as error:
            self.ask_to_stop(episode.id, error)
            raise
        self._planned_ns = self.now_ns()
        self._inference_ms = (self.now_ns() - now_ns) * 1e-6
        chosen = -1 if self._planner.sampler.chosen is None else self._planner.sampler.chosen
        used = used_by(self._observer)
        sensors = {topic: ns for topic, ns in used if topic != topics.JOINT_STATES.name}
        message = messages.from_chunk(self.robot, episode.id, chunk, chosen, sensors)
        self._chunks.publish(message)
        used += [(topics.CORRECTED_CHUNK.name, self._playing_key)] if self._playing else []
        # The episode's own time is among the inputs, since a resume plans afresh.
        used.append((topics.EPISODE.name, episode.since_ns))
        self.note(
            "plan", now_ns, used, commanded, text=episode.task, made=messages.checksum(message)
        )
