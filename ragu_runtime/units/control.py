"""Every tick: the one source of commands. It also owns the episode, and hears "stop" itself."""

from functools import partial

from orpa_core.correction.urgent import is_for_control, obey
from orpa_core.feedback import Feedback, Kind
from orpa_core.language import MAX_CHARACTERS, understand_urgent
from ragu_core.control.episode import Episode, Outcome
from ragu_core.control.supervisor import Supervisor, Verb
from ragu_core.errors import InputError, RaguError
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_core.tasks.step import check_task_length
from ragu_runtime import sources
from ragu_runtime.events import (
    Call,
    Command,
    CorrectedChunk,
    Ending,
    Force,
    Found,
    Input,
    NewTask,
    Readiness,
    Reading,
    Reply,
    Request,
    Tick,
    Words,
)
from ragu_runtime.units.answering import Answering
from ragu_runtime.units.unit import Unit

_MOST_REPLIES_A_TICK = 10


class ControlUnit(Unit):
    """Give it one Tick each control period. `run` names it, so that a driver obeys it alone."""

    name = "control"
    hears = (CorrectedChunk, Words, Request, NewTask, Ending, Found, Force, Readiness)
    says = (Command, Episode, Reply)

    def __init__(self, robot: Robot, settings: Settings, run: str = "") -> None:
        self._supervisor = Supervisor(robot, settings, run)
        self.controller, self._task = self._supervisor.controller, settings.task
        self._answering, self._replies = Answering(settings.feedback.repeat_window_s), 0
        self._readiness, self._found_for = Readiness(), 0
        self._joints: tuple[Reading, ...] = ()
        self.episode, self.sources = self.latest_episode, (sources.JOINTS,)

    def perform(self, call: Call) -> Command | None:
        supervisor, watchdog, now_ns = self._supervisor, self.controller.watchdog, call.now_ns
        stamps = {each.source: each.key for each in call.inputs if isinstance(each, Reading)}
        if joints := call.input(sources.JOINTS):
            watchdog.measured = stamps.pop(sources.JOINTS), joints.value
        watchdog.sensor_stamps_ns, watchdog.force_n = stamps, call.force_n
        match call.name:
            case "tick":
                command = supervisor.tick(now_ns)
                return None if command is None else Command(command, now_ns)
            case "chunk":
                if corrected := call.input(CorrectedChunk.source):
                    self.controller.set_chunk(corrected.chunk, now_ns, corrected.sensors)
            case "end":
                outcome, _, cause = call.text.partition(": ")
                supervisor.end(Outcome(outcome), cause, now_ns)
            case "hear":
                pass  # only for the record; what came of it is a call of its own
            case verb:
                supervisor.apply(Verb(verb), now_ns, call.text, call.seed)
        return None

    @property
    def latest_episode(self) -> Episode:
        return self._supervisor.episode

    def _decide(self, event: object, now_ns: int) -> None:
        watchdog, episode = self.controller.watchdog, self.episode
        match event:
            case Words():
                self._on_words(event, now_ns)
            case Reading(source=sources.JOINTS):
                self.controller.set_joints(event.key, event.value)
                self._joints = (event,)
            case Reading() if event.source in watchdog.sensor_stamps_ns:
                watchdog.sensor_stamps_ns[event.source] = event.key
            case Tick():
                self._tick(now_ns)
            case Force():
                watchdog.force_n = event.newtons
            case Readiness():
                self._readiness = event
            case CorrectedChunk() if event.episode == episode.id and episode.running:
                self._on_chunk(event, now_ns)
            case Request():
                self._request(now_ns, event.verb, event.text, event.seed)
            case Found():
                self._found_for = event.episode
            case Ending() if event.episode == episode.id and episode.active:
                self._call("end", now_ns, text=f"{event.outcome.value}: {event.cause}")
            case NewTask():
                check_task_length(event.text)
                self._task = event.text
                if episode.looking and event.text != episode.task:
                    self._call(Verb.START.value, now_ns, text=event.text, seed=episode.seed)

    def _tick(self, now_ns: int) -> None:
        controller, readiness, self._replies = self.controller, self._readiness, 0
        was_following = controller.holding is None
        if readiness.forbidden and (self.episode.running or self.episode.homing):
            self._call(Verb.STOP.value, now_ns, text=readiness.forbidden)
        elif readiness.missing and self.episode.running:
            self._call(Verb.HOLD.value, now_ns, text=readiness.missing)
        self._call("tick", now_ns)
        if self.episode.fault:
            raise RaguError(f"stopped: {self.episode.fault}")
        if was_following and controller.holding and self.episode.running:
            raise RaguError(f"holding the arm: {controller.holding}")
        if controller.workspace.objection:
            raise RaguError(f"going no further: {controller.workspace.objection}")

    def _on_chunk(self, corrected: CorrectedChunk, now_ns: int) -> None:
        self.sources = (sources.JOINTS, *corrected.sensors)
        try:
            self._call("chunk", now_ns, corrected)
        except InputError as error:
            # Whatever sent a bad chunk is not to be trusted with the one now playing either.
            self._call(Verb.HOLD.value, now_ns, text=str(error))
            raise

    def _on_words(self, words: Words, now_ns: int) -> None:
        if not (heard := understand_urgent(words.text)):
            return
        if not is_for_control(heard, self.episode):
            self._answering.is_new(words, now_ns)  # or a steady "open" would count at a stop
        elif self._replies < _MOST_REPLIES_A_TICK:
            self._replies += 1
            act = partial(self._obey, heard, now_ns, words.text[:MAX_CHARACTERS])
            if reply := self._answering.answer(words, heard, now_ns, act):
                self._say(reply)
        elif heard.kind == Kind.STOP and not self.episode.stopped:
            self._request(now_ns, Verb.STOP)

    def _obey(self, heard: Feedback, now_ns: int, text: str) -> Feedback:
        self._call("hear", now_ns, text=text)
        return obey(heard, self.episode, self._supervisor.robot, partial(self._request, now_ns))

    def _request(self, now_ns: int, verb: Verb, text: str = "", seed: int = 0) -> None:
        """Raises RaguError to refuse."""
        moves = verb in (Verb.START, Verb.CONFIRM, Verb.HOME, Verb.OPEN)
        if (moves or (verb == Verb.RESUME and self.episode.active)) and self._readiness.forbidden:
            raise RaguError(self._readiness.forbidden)
        if verb == Verb.START:
            check_task_length(text)
            if self._readiness.missing:
                raise RaguError(self._readiness.missing)
            text = text or self._task
        if verb == Verb.CONFIRM and self.episode.unconfirmed and self._found_for != self.episode.id:
            raise RaguError("perception has not found the task's objects yet")
        self._call(verb.value, now_ns, text=text, seed=seed)
        if verb == Verb.START:
            self._task = text

    def _call(self, name: str, now_ns: int, *used: Input, text: str = "", seed: int = 0) -> None:
        """Make a call with what the watchdog is going by, and announce any change of episode."""
        watchdog = self.controller.watchdog
        heard = (Reading.of(source, ns, None) for source, ns in watchdog.sensor_stamps_ns.items())
        self._do(Call(name, now_ns, (*used, *self._joints, *heard), text, seed, watchdog.force_n))
        if self.episode != self.latest_episode:
            self.episode = self.latest_episode
            self._say(self.episode)
