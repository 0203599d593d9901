"""The life of an episode: start, run, then done; or stopped, until a resume."""

from dataclasses import dataclass, replace

from ragu_core.errors import RaguError


@dataclass(frozen=True)
class Episode:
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

    @property
    def running(self) -> bool:
        return self.active and not self.stopped

    def start(self, task: str, seed: int, now_ns: int) -> "Episode":
        self._check_free()
        identity = max(now_ns, self.id + 1)
        return Episode(identity, task, seed, active=True, since_ns=now_ns, run=self.run)

    def finish(self) -> "Episode":
        return replace(self, active=False, homing=False)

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
