"""Adds the operator's corrections to each chunk, and re-issues the chunk when feedback comes."""

from collections import deque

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
from ragu_nodes.node import RaguNode, used_by

_ANSWERS_KEPT = 256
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
        self._texts = Repeats(settings.repeat_window_s)
        self._answered: deque[msg.FeedbackReply] = deque(maxlen=_ANSWERS_KEPT)
        self._candidate = -1
        self._sensors: dict[str, int] = {}
        self._chunks = topics.CORRECTED_CHUNK.publisher(self)
        self._replies = topics.FEEDBACK_REPLY.publisher(self)
        self._services_for = {
            Kind.STOP: topics.client(self, "stop"),
            Kind.RESUME: topics.client(self, "resume"),
        }
        self.follow_episodes(self._on_episode)
        self.listen(topics.CHUNK, self._on_chunk)
        self.listen(topics.FEEDBACK_TEXT, self._on_text)
        self.listen(topics.FEEDBACK, self._on_typed)
        if settings.checkpoint:
            self.feed(self._observer)
        self.create_timer(_REVIEW_POLL_S, self._review)

    def _on_episode(self) -> None:
        kept = None
        try:
            kept = self._kept.load(self.episode.task)
        finally:  # even if the kept file is damaged
            self._corrector.start(kept)
            self.note("start", self.now_ns(), values=kept)

    def _on_chunk(self, message: msg.ActionChunk) -> None:
        if message.episode == self.episode.id:
            self._corrector.set_chunk(messages.to_chunk(self.robot, message))
            self._candidate, self._sensors = message.candidate, messages.sensors_of(message)
            self.note("chunk", self.now_ns(), [(topics.CHUNK.name, messages.checksum(message))])
            self._issue()

    def _on_text(self, message: String) -> None:
        repeated = self._texts.is_repeat(message.data, self.now_ns())
        self._replies.publish(self._answer("", message.data, repeated))

    def _on_typed(self, message: msg.Feedback) -> None:
        """A sender that missed its answer asks again, and gets the same answer."""
        identity = message.id[:MAX_CHARACTERS]
        reply = next((r for r in self._answered if identity and r.id == identity), None)
        if not reply or reply.kind == Kind.STOP.value:
            self._answered.append(reply := self._answer(identity, message.text, repeated=False))
        self._replies.publish(reply)

    def _answer(self, identity: str, text: str, repeated: bool) -> msg.FeedbackReply:
        feedback = understand(text)
        try:
            if repeated and feedback.kind != Kind.STOP:
                raise RaguError("it repeats the last message, which has already counted")
            feedback = self._apply(feedback, text)
        except RaguError as error:
            feedback = refusal(str(error))
        text = text[:MAX_CHARACTERS]
        self.get_logger().info(f"{text!r}: {feedback}", throttle_duration_sec=0.1)
        reply = msg.FeedbackReply(id=identity, text=text, meaning=str(feedback))
        reply.kind, reply.arm = feedback.kind.value, feedback.arm or ""
        reply.translation_m, reply.rotation_rad = feedback.translation_m, feedback.rotation_rad
        return reply

    def _apply(self, feedback: Feedback, text: str) -> Feedback:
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
        if kind == Kind.REFUSE:
            return feedback
        now_ns = self.now_ns()
        seen, used = self._seen(now_ns)
        feedback = self._corrector.hear(feedback, now_ns, seen)
        self.note("hear", now_ns, used, text="stop" if kind == Kind.STOP else text)
        if feedback.kind != Kind.REFUSE:
            self._issue()
        return feedback

    def _review(self) -> None:
        if self.episode.running and self._corrector.wants_review(now_ns := self.now_ns()):
            seen, used = self._seen(now_ns)
            self._corrector.review(now_ns, seen)
            self.note("review", now_ns, used)
            self._issue()

    def _seen(self, now_ns: int) -> tuple[Observation | None, messages.Used]:
        """None without fresh images, and the corrector then uses the rule."""
        try:
            return self._observer.observe(now_ns, self.episode.task), used_by(self._observer)
        except StaleError:
            return None, ()

    def _issue(self) -> None:
        now_ns = self.now_ns()
        if self.episode.running and (chunk := self._corrector.corrected()):
            message = messages.from_chunk(
                self.robot, self.episode.id, chunk, self._candidate, self._sensors
            )
            self._chunks.publish(message)
            self.note("issue", now_ns, made=messages.checksum(message))
