"""Adds the operator's corrections to each chunk, and re-issues the chunk when feedback comes."""

from ragu import msg
from std_msgs.msg import String
from std_srvs.srv import Trigger

from orpa_core.feedback import Feedback, Kind, refusal
from orpa_core.kept import Kept
from orpa_core.language import MAX_CHARACTERS, understand
from orpa_core.loading import load_corrector
from orpa_core.repeats import Repeats
from ragu_core.errors import RaguError
from ragu_core.files import state_folder
from ragu_core.observing import Observer, StaleError
from ragu_core.perception.rig import load_rig
from ragu_core.policies.interface import Observation
from ragu_nodes import messages, topics
from ragu_nodes.node import RaguNode

_ID_MEMORY_S = 60.0
_REVIEW_POLL_S = 0.1


class ResidualNode(RaguNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        settings = self.settings.feedback
        self._corrector = load_corrector(settings, self.robot)
        rig = load_rig(self.settings.rig, self.robot)
        calibrations = [mount.file for _, mount in rig.values() if mount]
        self._kept = Kept(state_folder() / "kept", self.robot, settings.calibration, calibrations)
        self._observer = Observer(self._corrector.cameras, self.settings.policy.image_timeout_s)
        self._texts, self._ids = Repeats(settings.repeat_window_s), Repeats(_ID_MEMORY_S)
        self._candidate = -1
        self._chunks = topics.CORRECTED_CHUNK.publisher(self)
        self._replies = topics.FEEDBACK_REPLY.publisher(self)
        self._services_for = {
            Kind.STOP: self.create_client(Trigger, topics.STOP),
            Kind.RESUME: self.create_client(Trigger, topics.RESUME),
        }
        self.follow_episodes(self._on_episode)
        self.listen(topics.CHUNK, self._on_chunk)
        self.listen(topics.FEEDBACK_TEXT, self._on_text)
        self.listen(topics.FEEDBACK, self._on_typed)
        if settings.checkpoint:
            self.feed(self._observer)
        self.create_timer(_REVIEW_POLL_S, self._review)

    def _on_episode(self) -> None:
        self._corrector.start()  # even if the kept file turns out to be damaged
        self._corrector.start(self._kept.load(self.episode.task))

    def _on_chunk(self, message: msg.ActionChunk) -> None:
        if message.episode == self.episode.id:
            self._corrector.set_chunk(messages.to_chunk(self.robot, message))
            self._candidate = message.candidate
            self._issue()

    def _on_text(self, message: String) -> None:
        self._hear("", message.data, self._texts.is_repeat(message.data, self.now_ns()))

    def _on_typed(self, message: msg.Feedback) -> None:
        repeated = bool(message.id) and self._ids.is_repeat(message.id, self.now_ns())
        self._hear(message.id, message.text, repeated)

    def _hear(self, identity: str, text: str, repeated: bool) -> None:
        feedback = understand(text)
        try:
            if repeated and feedback.kind != Kind.STOP:
                raise RaguError("it repeats the last message, which has already counted")
            feedback = self._apply(feedback)
        except RaguError as error:
            feedback = refusal(str(error))
        text = text[:MAX_CHARACTERS]
        if not repeated:
            self.get_logger().info(f"{text!r}: {feedback}")
        reply = msg.FeedbackReply(id=identity[:MAX_CHARACTERS], text=text, meaning=str(feedback))
        reply.kind, reply.arm = feedback.kind.value, feedback.arm or ""
        reply.translation_m, reply.rotation_rad = feedback.translation_m, feedback.rotation_rad
        self._replies.publish(reply)

    def _apply(self, feedback: Feedback) -> Feedback:
        kind, task = feedback.kind, self.episode.task or self.settings.task
        if kind in self._services_for:
            client = self._services_for[kind]
            client.remove_pending_request(client.call_async(Trigger.Request()))
        elif kind == Kind.KEEP:
            self._kept.save(task, self._corrector.offsets.goal)
        elif kind == Kind.FORGET:
            self._kept.forget(task)
        elif kind != Kind.REFUSE and not self.episode.active:
            raise RaguError("no episode is running")
        feedback = self._corrector.hear(feedback, self.now_ns(), self._seen())
        if feedback.kind != Kind.REFUSE:
            self._issue()
        return feedback

    def _review(self) -> None:
        if self.episode.running and self._corrector.wants_review(self.now_ns()):
            self._corrector.review(self.now_ns(), self._seen())
            self._issue()

    def _seen(self) -> Observation | None:
        """None without fresh images, and the corrector then uses the rule."""
        try:
            return self._observer.observe(self.now_ns(), self.episode.task)
        except StaleError:
            return None

    def _issue(self) -> None:
        if self.episode.running and (chunk := self._corrector.corrected()):
            self._chunks.publish(
                messages.from_chunk(self.robot, self.episode.id, chunk, self._candidate)
            )
