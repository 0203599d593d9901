"""How well a loop keeps its rate."""

import statistics
from collections import deque


class TickCounter:
    """A tick more than half a period late counts as missed, once for each period it took up."""

    def __init__(self, period_ns: int) -> None:
        self._period_ns = period_ns
        self._first_ns = self._last_ns = 0
        self.ticks = self.missed = self._commands = 0
        self._took_s: deque[float] = deque(maxlen=100)

    def count(self, now_ns: int) -> None:
        if self.ticks:
            self.missed += max(round((now_ns - self._last_ns) / self._period_ns) - 1, 0)
        else:
            self._first_ns = now_ns
        self.ticks += 1
        self._last_ns = now_ns

    def commanded(self, took_s: float) -> None:
        """The tick sent a command, and took that long."""
        self._commands += 1
        self._took_s.append(took_s)

    def figures(self) -> dict[str, object]:
        rate_hz = max(self.ticks - 1, 0) * 1e9 / max(self._last_ns - self._first_ns, 1)
        return {
            "ticks": self.ticks,
            "tick_hz": round(rate_hz, 3),
            "missed_ticks": self.missed,
            "commands": self._commands,
            "tick_ms": round(1000 * statistics.median(self._took_s or [0]), 3),
        }
