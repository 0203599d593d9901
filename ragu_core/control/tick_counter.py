"""How well a loop keeps its rate."""


class TickCounter:
    """A tick more than half a period late counts as missed, once for each period it took up."""

    def __init__(self, period_ns: int) -> None:
        self._period_ns = period_ns
        self._first_ns = self._last_ns = 0
        self.ticks = self.missed = 0

    def count(self, now_ns: int) -> None:
        if self.ticks:
            self.missed += max(round((now_ns - self._last_ns) / self._period_ns) - 1, 0)
        else:
            self._first_ns = now_ns
        self.ticks += 1
        self._last_ns = now_ns

    @property
    def rate_hz(self) -> float:
        return (
            (self.ticks - 1) * 1e9 / max(self._last_ns - self._first_ns, 1) if self.ticks else 0.0
        )
