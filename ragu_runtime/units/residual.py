"""Adds the operator's corrections to each chunk, and issues the chunk again when feedback comes."""

from collections import deque
from functools import partial
from pathlib import Path

from orpa_core.correction.keeper import Keeper
from orpa_core.correction.kept import kept_for
from orpa_core.correction.loading import load_corrector
from orpa_core.correction.urgent import is_for_control
from orpa_core.feedback import Feedback, Kind, refusal
from orpa_core.language import understand
from ragu_core.control.episode import Episode
from ragu_core.errors import RaguError
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_runtime.events import Call, CorrectedChunk, NominalChunk, Reading, Reply, Tick, Words
from ragu_runtime.observing import Observer, StaleError, observation
from ragu_runtime.units.answering import Answering
from ragu_runtime.units.unit import Unit

_MOST_WORDS_A_SECOND = 60


class ResidualUnit(Unit):
    """Answers all words but those that control does. With no `kept_folder`, nothing is kept."""

    name = "residual"
    hears, says = (Episode, NominalChunk, Words), (CorrectedChunk, Reply)

    def __init__(self, robot: Robot, settings: Settings, kept_folder: Path | None = None) -> None:
        self._corrector = load_corrector(settings.feedback, robot, settings.control)
        kept = kept_for(kept_folder, robot, settings) if kept_folder else None
        self._keeper = kept and Keeper(kept, self._corrector, robot, settings.task)
        self._observer = Observer(self._corrector.cameras, settings.policy.image_timeout_s)
        self.sources = self._observer.sources if settings.feedback.checkpoint else ()
        self._answering = Answering(settings.feedback.repeat_window_s)
        self._applied_ns: deque[int] = deque(maxlen=_MOST_WORDS_A_SECOND)
        self._nominal: NominalChunk | None = None

    def perform(self, call: Call) -> CorrectedChunk | Feedback | None:
        corrector, now_ns = self._corrector, call.now_ns
        match call.name:
            case "start":
                corrector.start(None if call.values is None else call.values.reshape(-1, 6))
            case "stop":
                corrector.stop(now_ns)
            case "chunk" if nominal := call.input(NominalChunk.source):
                self._nominal = nominal
                corrector.set_chunk(nominal.chunk, now_ns)
            case "hear" | "overhear":
                return corrector.hear(understand(call.text), now_ns, observation(call.inputs, ""))
            case "review" if corrector.wants_review(now_ns):
                corrector.review(now_ns, observation(call.inputs, ""))
            case "issue" if self._nominal and (chunk := corrector.corrected()):
                nominal = self._nominal
                return CorrectedChunk(nominal.episode, chunk, nominal.candidate, nominal.sensors)
        return None

    def _decide(self, event: object, now_ns: int) -> None:
        match event:
            case Reading():
                self._observer.add(event)
            case Tick() if self.episode.running and self._corrector.wants_review(now_ns):
                self._do(Call("review", now_ns, self._seen(now_ns)))
                self._issue(now_ns)
            case NominalChunk() if event.episode == self.episode.id:
                self._do(Call("chunk", now_ns, (event,)))
                self._issue(now_ns)
            case Words():
                self._on_words(event, now_ns)
            case Episode():
                self._on_episode(event, now_ns)

    def _on_episode(self, episode: Episode, now_ns: int) -> None:
        before, self.episode = self.episode, episode
        if episode.id != before.id:
            offsets = None
            try:
                if self._keeper:
                    offsets, notice = self._keeper.next_episode(episode.task)
                    if notice:
                        self._say(Reply(notice))
            finally:  # even if the kept file is damaged
                self._do(Call("start", now_ns, values=offsets))
        elif before.running and (episode.stopped or episode.since_ns != before.since_ns):
            self._do(Call("stop", now_ns))
            self._issue(now_ns)  # the policy needs to know how much of each correction was made

    def _on_words(self, words: Words, now_ns: int) -> None:
        heard = understand(words.text)
        if not is_for_control(heard, self.episode):
            act = partial(self._answer, heard, words.text, now_ns)
            if reply := self._answering.answer(words, heard, now_ns, act):
                self._say(reply)
        elif self._answering.is_new(words, now_ns) and heard.kind != Kind.STOP:
            # A resume ends a wait, and an opened gripper stays open.
            self._hear(words.text, now_ns, "overhear")

    def _answer(self, heard: Feedback, text: str, now_ns: int) -> Feedback:
        kind, episode, recent = heard.kind, self.episode, self._applied_ns
        if kind == Kind.REFUSE:
            return heard
        if len(recent) == recent.maxlen and abs(now_ns - recent[0]) < 1e9:
            return refusal(f"more than {recent.maxlen} messages have come in a second")
        recent.append(now_ns)
        if kind in (Kind.KEEP, Kind.FORGET):
            return self._keep_or_forget(kind, text, now_ns)
        if not episode.active:
            return refusal("no episode is running")
        if not episode.running and kind in (Kind.CLOSE, Kind.WAIT):
            return refusal("the arm is stopped")
        done = self._hear(text, now_ns)
        if not episode.running and done.kind in (Kind.CORRECT, Kind.UNDO, Kind.RESET):
            return done.noting("once the arm moves again")
        return done

    def _keep_or_forget(self, kind: Kind, text: str, now_ns: int) -> Feedback:
        if not self._keeper:
            return refusal("this run keeps no corrections")
        try:
            if kind == Kind.FORGET:
                return self._keeper.forget()
            kept = self._keeper.keep()
        except RaguError as error:
            return refusal(str(error))
        self._hear(text, now_ns)
        return kept

    def _hear(self, text: str, now_ns: int, name: str = "hear") -> Feedback:
        done = self._do(Call(name, now_ns, self._seen(now_ns), text))
        assert isinstance(done, Feedback)
        if done.kind != Kind.REFUSE:
            self._issue(now_ns)
        return done

    def _seen(self, now_ns: int) -> tuple[Reading, ...]:
        """Nothing without fresh images, and the corrector then uses the rule."""
        try:
            return self._observer.readings(now_ns)
        except StaleError:
            return ()

    def _issue(self, now_ns: int) -> None:
        if self.episode.active:
            self._do(Call("issue", now_ns))
