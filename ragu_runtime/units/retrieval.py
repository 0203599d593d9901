"""Once a scene: prune the warped pool to a few candidates."""

import numpy as np

from ragu_core.control.episode import Outcome
from ragu_core.demos.carries import PATH_POINTS
from ragu_core.retrieval.prune import BlockedError, prune
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_runtime.events import Call, Candidates, Ending, WarpedPool
from ragu_runtime.units.unit import Unit


class RetrievalUnit(Unit):
    """Chooses the candidates, and ends the episode if every path is blocked."""

    name = "retrieval"
    hears, says = (WarpedPool,), (Candidates, Ending)

    def __init__(self, robot: Robot, settings: Settings) -> None:
        self._top_k = settings.retrieval.top_k
        prune(Routes(np.zeros((2, 2, PATH_POINTS, 3))), 1)  # compiles before the arm is waiting

    def perform(self, call: Call) -> Candidates | Ending | None:
        if not (pool := call.input(WarpedPool.source)):
            return None
        try:
            return Candidates(pool.episode, prune(pool.routes, self._top_k))
        except BlockedError as error:
            return Ending(pool.episode, Outcome.BLOCKED, str(error))

    def _decide(self, event: object, now_ns: int) -> None:
        if isinstance(event, WarpedPool):
            self._do(Call("prune", now_ns, (event,)))
