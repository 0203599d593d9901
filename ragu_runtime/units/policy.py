"""Once a chunk: run the planner, while the previous chunk is still playing."""

from dataclasses import replace

from ragu_core.arrays import Floats
from ragu_core.control.episode import Episode, Outcome
from ragu_core.guidance.progress import Progress
from ragu_core.planner import Planner
from ragu_core.policies.actions.mounted_tool import OutOfReachError
from ragu_core.robot.description import Robot
from ragu_core.sampler import Sampler
from ragu_core.settings import Settings
from ragu_core.tasks.failures import GaveUpError, TimedOutError
from ragu_runtime import sources
from ragu_runtime.events import (
    Call,
    Candidates,
    Command,
    CorrectedChunk,
    Ending,
    Input,
    NominalChunk,
    Reading,
    StepProgress,
    Tick,
)
from ragu_runtime.observing import Observer, StaleError, observation, observed_ns
from ragu_runtime.units.unit import Unit


class PolicyUnit(Unit):
    """Plans a chunk whenever one is due and its sensors are fresh."""

    name = "policy"
    hears = (Episode, Candidates, CorrectedChunk, Command)
    says = (NominalChunk, StepProgress, Ending)

    def __init__(self, robot: Robot, settings: Settings, sampler: Sampler | None = None) -> None:
        """With no `sampler`, the one that the settings name."""
        self._planner = Planner(robot, settings, sampler)
        self._timeout_s, sampler = settings.policy.image_timeout_s, self._planner.sampler
        row_ns = round(1e9 * settings.policy.period_s(robot.period_s))
        self._observer = Observer(
            sampler.cameras, self._timeout_s, sampler.needs_objects, sampler.history, row_ns
        )
        self.sources = self._observer.sources
        self._candidates: Candidates | None = None
        self._playing: CorrectedChunk | None = None
        self._commanded: Floats | None = None
        self._stale_since_ns: int | None = None
        self._progress: Progress | None = None

    def perform(self, call: Call) -> NominalChunk | Ending | None:
        match call.name:
            case "start":
                self._planner.start(call.seed)
            case "candidates" if candidates := call.input(Candidates.source):
                self._planner.set_candidates(candidates.routes)
            case "plan":
                try:
                    return self._plan(call)
                except GaveUpError as error:
                    return Ending(self.episode.id, Outcome.GAVE_UP, str(error))
                except OutOfReachError as error:
                    return Ending(self.episode.id, Outcome.BLOCKED, str(error))
                except TimedOutError as error:
                    return Ending(self.episode.id, Outcome.TIMED_OUT, str(error))
        return None

    def _plan(self, call: Call) -> NominalChunk | None:
        seen, playing = observation(call.inputs, call.text), call.input(CorrectedChunk.source)
        if not (seen and self._planner.due(seen.stamp_ns, call.input(sources.EPISODE).key)):
            return None
        chunk = self._planner.plan(replace(seen, commanded=call.values), playing and playing.chunk)
        watched = set(self.sources) - {sources.JOINTS, sources.STATE}
        # The present comes first among the inputs, and its stamps are the ones to keep.
        sensors = {each.source: each.key for each in call.inputs[::-1] if each.source in watched}
        chosen = self._planner.sampler.chosen
        return NominalChunk(self.episode.id, chunk, -1 if chosen is None else chosen, sensors)

    def _decide(self, event: object, now_ns: int) -> None:
        match event:
            case Reading():
                self._observer.add(event)
            case Tick() if self.episode.running:
                self._plan_if_due(now_ns)
            case Command():
                self._commanded = event.joints
            case CorrectedChunk() if event.episode == self.episode.id:
                self._playing = event
            case Candidates():
                self._candidates = event
                self._follow(now_ns)
            case Episode():
                before, self.episode = self.episode, event
                if event.run != before.run:
                    self._commanded = None
                if event.id != before.id:
                    self._playing = self._progress = None
                    self._do(Call("start", now_ns, seed=event.seed))
                    self._follow(now_ns)  # they may have overtaken the episode

    def _follow(self, now_ns: int) -> None:
        if self._candidates and self._candidates.episode == self.episode.id:
            self._do(Call("candidates", now_ns, (self._candidates,)))

    def _plan_if_due(self, now_ns: int) -> None:
        episode = self.episode
        if not self._planner.due(now_ns, episode.since_ns):
            return
        try:
            readings = self._observer.readings(now_ns)
        except StaleError:
            # After a slow inference, newer images are only waiting to be read.
            self._stale_since_ns = self._stale_since_ns or now_ns
            if now_ns - self._stale_since_ns < 1e9 * self._timeout_s:
                return
            raise
        self._stale_since_ns = None
        if self._planner.due(observed_ns(readings), episode.since_ns):
            # The episode's own time is among the inputs, since a resume plans afresh.
            since = Reading.of(sources.EPISODE, episode.since_ns, None)
            playing: tuple[Input, ...] = (self._playing,) if self._playing else ()
            inputs = (*readings, *playing, since)
            self._do(Call("plan", now_ns, inputs, episode.task, values=self._commanded))
            self._report_progress()

    def _report_progress(self) -> None:
        progress = self._planner.sampler.progress if self._candidates else None
        if progress and progress != self._progress:
            self._progress = progress
            self._say(StepProgress(self.episode.id, progress))
