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

    @property
    def running(self) -> bool:
        return self.active and not self.stopped

    def start(self, task: str, seed: int, now_ns: int) -> "Episode":
        if self.stopped:
            raise RaguError("the arm is stopped; resume first")
        return Episode(max(now_ns, self.id + 1), task, seed, active=True, since_ns=now_ns)

    def finish(self) -> "Episode":
        return replace(self, active=False)

    def stop(self) -> "Episode":
        return replace(self, stopped=True)

    def resume(self, now_ns: int) -> "Episode":
        return replace(self, stopped=False, since_ns=now_ns) if self.stopped else self
