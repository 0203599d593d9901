"""The life of an episode: start, run, then done; or stopped, until a resume."""

from dataclasses import dataclass, replace
from enum import Enum

from ragu_core.errors import RaguError


class Outcome(str, Enum):
    """How an episode ended, as far as ragu can tell from its own sensors."""

    SUCCEEDED = "succeeded"
    DONE = "done"
    """Someone called it done."""
    GAVE_UP = "gave-up"
    BLOCKED = "blocked"
    NOT_FOUND = "not-found"
    TIMED_OUT = "timed-out"


@dataclass(frozen=True)
class Episode:
    """What control says of the present episode. Each change makes a new one of these."""

    id: int = 0
    """Differs for every start. Zero before the first."""
    task: str = ""
    seed: int = 0
    active: bool = False
    """Started and not yet done."""
    stopped: bool = False
    """Latched: nothing but a resume clears it, not even a new episode."""
    since_ns: int = 0
    """The last start or resume. Nothing observed earlier may move the arm."""
    homing: bool = False
    fault: str = ""
    """Why the arm stopped itself. Empty after an operator's stop."""
    run: str = ""
    """Names the control process, so that a hardware driver can obey it alone."""
    unconfirmed: bool = False
    """Nothing moves until the operator has confirmed what perception found."""
    outcome: str = ""
    """Once it is over, the value of an Outcome."""
    cause: str = ""

    @property
    def looking(self) -> bool:
        """Whether perception has work to do."""
        return self.active and not self.stopped

    @property
    def running(self) -> bool:
        return self.looking and not self.unconfirmed

    def start(self, task: str, seed: int, now_ns: int, unconfirmed: bool = False) -> "Episode":
        self._check_free()
        started = Episode(max(now_ns, self.id + 1), task, seed, active=True, since_ns=now_ns)
        return replace(started, run=self.run, unconfirmed=unconfirmed)

    def confirm(self, now_ns: int) -> "Episode":
        self._check_free()
        if not self.unconfirmed:
            raise RaguError("no episode is waiting to be confirmed")
        return replace(self, unconfirmed=False, since_ns=now_ns)

    def finish(self, outcome: Outcome = Outcome.DONE, cause: str = "") -> "Episode":
        ended = replace(self, outcome=outcome.value, cause=cause) if self.active else self
        return replace(ended, active=False, homing=False, unconfirmed=False)

    def stop(self, fault: str = "") -> "Episode":
        return replace(self, stopped=True, homing=False, fault=self.fault or fault)

    def resume(self, now_ns: int) -> "Episode":
        return replace(self, stopped=False, fault="", since_ns=now_ns) if self.stopped else self

    def home(self) -> "Episode":
        self._check_free()
        if self.active:
            raise RaguError("an episode is under way; call it done first")
        return replace(self, homing=True)

    def _check_free(self) -> None:
        if self.stopped:
            raise RaguError(f"the arm is stopped{self.fault and f' ({self.fault})'}; resume first")
        if self.homing:
            raise RaguError("the arm is on its way home")
