"""Adds the operator's corrections to each chunk, and re-issues the chunk when feedback comes."""

import time
from collections import deque
from functools import partial

from ragu import msg

from orpa_core.correction.keeper import Keeper
from orpa_core.correction.kept import Kept
from orpa_core.correction.loading import load_corrector
from orpa_core.correction.urgent import is_for_control
from orpa_core.feedback import Feedback, Kind, refusal
from orpa_core.language import understand
from ragu_core.errors import RaguError
from ragu_core.files import state_folder
from ragu_core.observing import Observer, StaleError
from ragu_core.perception.rig import load_rig
from ragu_core.policies.interface import Observation
from ragu_nodes import messages, topics
from ragu_nodes.feedback_line import FeedbackLine
from ragu_nodes.node import RaguNode, used_by

_REVIEW_POLL_S = 0.1
_MOST_WORDS_A_SECOND = 60


class ResidualNode(RaguNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        settings = self.settings.feedback
        self._corrector = load_corrector(settings, self.robot, self.settings.control)
        rig = load_rig(self.settings.rig, self.robot, self.settings.driver.file)
        mounts = [mount for _, mount in rig.values() if mount]
        kept = Kept(state_folder() / "kept", self.robot, settings.calibration, mounts)
        self._keeper = Keeper(kept, self._corrector, self.robot, self.settings.task)
        self._observer = Observer(self._corrector.cameras, self.settings.policy.image_timeout_s)
        self._applied_at: deque[float] = deque(maxlen=_MOST_WORDS_A_SECOND)
        self._candidate = -1
        self._sensors: dict[str, int] = {}
        self._chunks = topics.CORRECTED_CHUNK.publisher(self)
        self._feedback = FeedbackLine(self, settings.repeat_window_s, self._on_words)
        self.follow_episodes(self._on_episode, on_stop=self._on_stop)
        self.listen(topics.CHUNK, self._on_chunk)
        if settings.checkpoint:
            self.feed(self._observer)
        self.create_timer(_REVIEW_POLL_S, self._review)

    def _on_episode(self) -> None:
        try:
            if notice := self._keeper.start(self.episode.task):
                self._feedback.reply(notice)
        finally:
            self.note("start", self.now_ns(), values=self._corrector.offsets.goal)

    def _on_stop(self) -> None:
        self._corrector.stop(now_ns := self.now_ns())
        self.note("stop", now_ns)
        self._issue()  # the policy needs to know how much of each correction was made

    def _on_chunk(self, message: msg.ActionChunk) -> None:
        if message.episode == self.episode.id:
            now_ns = self.now_ns()
            self._corrector.set_chunk(messages.to_chunk(self.robot, message), now_ns)
            self._candidate, self._sensors = message.candidate, messages.sensors_of(message)
            self.note("chunk", now_ns, [(topics.CHUNK.name, messages.checksum(message))])
            self._issue()

    def _on_words(self, identity: str, text: str) -> None:
        heard = understand(text)
        if not is_for_control(heard, self.episode):
            self._feedback.answer(identity, text, heard, partial(self._answer, heard, text))
        elif self._feedback.is_new(identity, text) and heard.kind != Kind.STOP:
            # A resume ends a wait, and an opened gripper stays open.
            self._hear(heard, text, "overhear")

    def _answer(self, heard: Feedback, text: str) -> Feedback:
        kind, episode = heard.kind, self.episode
        if kind == Kind.REFUSE:
            return heard
        recent = self._applied_at
        if len(recent) == recent.maxlen and time.monotonic() - recent[0] < 1:
            return refusal(f"more than {recent.maxlen} messages have come in a second")
        recent.append(time.monotonic())
        try:
            if kind == Kind.FORGET:
                return self._keeper.forget()
            if kind == Kind.KEEP:
                kept = self._keeper.keep()
                self._hear(heard, text)
                return kept
        except RaguError as error:
            return refusal(str(error))
        if not episode.active:
            return refusal("no episode is running")
        if episode.stopped and kind in (Kind.CLOSE, Kind.WAIT):
            return refusal("the arm is stopped; say 'resume' first")
        done = self._hear(heard, text)
        if episode.stopped and done.kind in (Kind.CORRECT, Kind.UNDO, Kind.RESET):
            return done.noting("once the arm is resumed")
        return done

    def _hear(self, heard: Feedback, text: str, call: str = "hear") -> Feedback:
        now_ns = self.now_ns()
        seen, used = self._seen(now_ns)
        done = self._corrector.hear(heard, now_ns, seen)
        self.note(call, now_ns, used, text=text)
        if done.kind != Kind.REFUSE:
            self._issue()
        return done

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
        if self.episode.active and (chunk := self._corrector.corrected()):
            message = messages.from_chunk(
                self.robot, self.episode.id, chunk, self._candidate, self._sensors
            )
            self._chunks.publish(message)
            self.note("issue", now_ns, made=messages.checksum(message))
