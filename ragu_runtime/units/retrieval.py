"""Once a step, and again when the scene changes: warp the step's pool, and prune it."""

from ragu_core.control.episode import Outcome
from ragu_core.retrieval.prune import BlockedError
from ragu_core.retrieval.retriever import Retriever
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_runtime.events import Call, Candidates, Ending, Located, WarpedPool
from ragu_runtime.units.unit import Unit


class RetrievalUnit(Unit):
    """Chooses the candidates, and ends the episode if every path is blocked."""

    name = "retrieval"
    hears, says = (Located,), (Candidates, WarpedPool, Ending)

    def __init__(self, robot: Robot, settings: Settings) -> None:
        self._retriever = Retriever(robot, settings.retrieval, settings.perception)
        self._warped: Routes | None = None

    def perform(self, call: Call) -> Candidates | Ending | None:
        if not (located := call.input(Located.source)):
            return None
        self._warped = self._retriever.warped(located.waypoints)
        try:
            return Candidates(located.episode, self._retriever.pruned(self._warped))
        except BlockedError as error:
            return Ending(located.episode, Outcome.BLOCKED, str(error))

    def _decide(self, event: object, now_ns: int) -> None:
        if isinstance(event, Located):
            self._do(Call("prune", now_ns, (event,)))
            assert self._warped
            self._say(WarpedPool(event.episode, self._warped))  # for people to look at
