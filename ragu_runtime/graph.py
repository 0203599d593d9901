"""The units in one process, on a clock that the caller keeps."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from orpa_core.feedback import Feedback
from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.robot.description import Robot
from ragu_core.sampler import Sampler
from ragu_core.settings import Settings
from ragu_runtime.events import Command, Performed, Problem, Reading, Reply, Request, Tick, Words
from ragu_runtime.units.control import ControlUnit
from ragu_runtime.units.policy import PolicyUnit
from ragu_runtime.units.residual import ResidualUnit
from ragu_runtime.units.unit import Unit


def build_units(
    robot: Robot,
    settings: Settings,
    sampler: Sampler | None = None,
    kept: Path | None = None,
    perception: Unit | None = None,
) -> dict[str, Unit]:
    """By name, in the order in which events flow through them."""
    units: list[Unit] = []
    if settings.guidance.enabled:
        # Imported late: a run with no guidance is spared seconds.
        from ragu_runtime.units.perception import PerceptionUnit
        from ragu_runtime.units.retrieval import RetrievalUnit

        units += [perception or PerceptionUnit(robot, settings), RetrievalUnit(robot, settings)]
    units += [PolicyUnit(robot, settings, sampler), ResidualUnit(robot, settings, kept)]
    return {unit.name: unit for unit in (*units, ControlUnit(robot, settings))}


class Graph:
    """Hands each event to the units that hear it, as ROS does between the nodes.

    What a unit makes at a tick arrives `delays_s` later, by its name, and until then it is busy.
    `watch` is shown every event as it arrives.
    """

    def __init__(
        self,
        units: Mapping[str, Unit],
        delays_s: Mapping[str, float] = {},
        watch: Callable[[object], None] = lambda event: None,
    ) -> None:
        self.units, self.watch, self._words_said = dict(units), watch, 0
        self.took_s: dict[str, float] = {}
        """How long each unit that made something at the last tick really took over it."""
        self._delays_ns = {name: round(1e9 * delay_s) for name, delay_s in delays_s.items()}
        self._on_the_way: dict[str, tuple[int, list[object]]] = {}

    @property
    def control(self) -> ControlUnit:
        control = self.units[ControlUnit.name]
        assert isinstance(control, ControlUnit)
        return control

    @property
    def sources(self) -> set[str]:
        """The sensors that any unit reads."""
        return {source for unit in self.units.values() for source in unit.sources}

    def restart_control(self, control: ControlUnit) -> None:
        """For a robot that has been put somewhere else, as a simulator's reset does."""
        self.units[control.name] = control
        self._on_the_way.clear()

    def request(self, request: Request, now_ns: int) -> None:
        """Raises RaguError if control refuses."""
        said = self.control.handle(request, now_ns)
        for event in said:
            if isinstance(event, Problem):
                raise event.error
        self.send(said, now_ns)

    def say(self, text: str, now_ns: int) -> Feedback:
        """Each call counts. Returns what was really done."""
        self._words_said += 1
        arrived = self.send([Words(text, str(self._words_said))], now_ns)
        return next(event.done for event in arrived if isinstance(event, Reply) and event.to)

    def send(self, events: Iterable[object], now_ns: int) -> list[object]:
        """Returns those events, and all that came of them at once."""
        waiting, arrived = deque(events), []
        while waiting:
            arrived.append(event := waiting.popleft())
            self.watch(event)
            for unit in self.units.values():
                is_read = isinstance(event, Reading) and event.source in unit.sources
                if is_read or isinstance(event, unit.hears):
                    waiting += self._handle(unit, event, now_ns)
        return arrived

    def tick(self, now_ns: int) -> Floats | None:
        """One control period, after its readings have been sent. Returns the command, if any."""
        command, self.took_s = None, {}
        for name, unit in self.units.items():
            if name in self._on_the_way and self._on_the_way[name][0] <= now_ns:
                self.send(self._on_the_way.pop(name)[1], now_ns)
            if name in self._on_the_way:
                continue
            began_s, said = time.perf_counter(), self._handle(unit, Tick(), now_ns)
            if any(isinstance(event, unit.says) for event in said):
                self.took_s[name] = time.perf_counter() - began_s
                if delay_ns := self._delays_ns.get(name):
                    self._on_the_way[name] = now_ns + delay_ns, said
                    continue
            for event in self.send(said, now_ns):
                command = event.joints if isinstance(event, Command) else command
        return command

    def _handle(self, unit: Unit, event: object, now_ns: int) -> list[object]:
        """A node can only report a user's mistake, but here there is a caller to raise it to."""
        said = unit.handle(event, now_ns)
        for problem in (each for each in said if isinstance(each, Problem)):
            if isinstance(problem.error, InputError) and unit is not self.control:
                raise problem.error
        return [each for each in said if not isinstance(each, Performed)]
