"""What the page says of the graph: one headline, its cause, and a line for each node."""

import math
import time
from collections.abc import Mapping
from typing import Literal, NamedTuple

from diagnostic_msgs.msg import DiagnosticStatus

from ragu_core.control.episode import Episode
from ragu_nodes.health import HEARTBEAT_S

Statuses = Mapping[str, DiagnosticStatus | None]

_FIGURES = {"tick_hz": "{} Hz", "missed_ticks": "{} ticks missed", "inference_ms": "{} ms a chunk"}
# Control says that it holds on its heartbeat, so that news outlasts the first chunk.
_HOLD_IS_OLD_S = 2 * HEARTBEAT_S
_CONFIRMING = "Nothing moves until then. If one is wrong, press done."
_USE_E_STOP = "If the arm is moving, use its emergency stop."


class Line(NamedTuple):
    """Text for the page, and the tone to show it in."""

    text: str
    tone: Literal["plain", "quiet", "good", "bad"] = "plain"


class Headline:
    """The one thing that the operator most needs to know, and the nodes' reasons for it.

    A node's problem leaves /diagnostics after a few seconds. It is kept here for as long as the arm
    is not moving, since it is usually why.
    """

    def __init__(self) -> None:
        self._run = (0, 0)
        self._planned_at_s = math.inf
        self._causes: dict[str, str] = {}

    def update(
        self,
        episode: Episode,
        statuses: Statuses,
        *,
        planned: bool,
        disarmed: str | None,
        stop_is_overdue: bool,
        has_found: bool = False,
    ) -> tuple[Line, str]:
        """`planned` says that a chunk has come since the last start or resume, and `has_found`
        that perception has found this episode's objects."""
        if self._run != (episode.id, episode.since_ns):
            self._run, self._planned_at_s = (episode.id, episode.since_ns), math.inf
            self._causes = {}
        if planned:
            self._planned_at_s = min(self._planned_at_s, time.monotonic())
        holding = _figures(statuses["control"]).get("holding", "")
        if not episode.active or (episode.running and not holding):
            self._causes = {}
        others = {name: s for name, s in statuses.items() if name not in ("control", "console")}
        self._causes |= {name: s.message for name, s in others.items() if s and s.level != s.OK}
        silent = [f"{name} is silent" for name, status in others.items() if not status]
        cause = "; ".join([*silent, *self._causes.values()])

        if stop_is_overdue:
            return Line("STOP is not confirmed: control does not answer", "bad"), _USE_E_STOP
        if not (control := statuses["control"]):
            return Line("Control is silent: STOP may not work", "bad"), _USE_E_STOP
        if episode.stopped:
            return Line(f"Stopped: {episode.fault or 'by the operator'}", "bad"), cause
        if disarmed is not None:
            return Line(f"Disarmed: {disarmed}", "bad"), cause
        if not episode.active:
            return Line("Going home" if episode.homing else "No episode"), cause
        if episode.unconfirmed and has_found:
            self._causes = {}
            return Line("Check the outlines, then press confirm"), _CONFIRMING
        if episode.unconfirmed:
            return Line("Looking for the objects", "bad" if cause else "plain"), cause
        if not holding:
            return Line("Running", "good"), cause or _problem(control)
        if cause:
            return Line(f"Holding: {cause}", "bad"), holding
        if time.monotonic() - self._planned_at_s < _HOLD_IS_OLD_S:
            return Line("Starting"), _problem(control)
        return Line(f"Holding: {holding}", "bad"), ""


def health(statuses: Statuses) -> list[tuple[str, Line]]:
    return [(name, _summary(status)) for name, status in statuses.items()]


def _summary(status: DiagnosticStatus | None) -> Line:
    if not status:
        return Line("silent", "bad")
    values = _figures(status)
    figures = [form.format(values[key]) for key, form in _FIGURES.items() if key in values]
    return Line(", ".join([status.message, *figures]), "bad" if _problem(status) else "plain")


def _problem(status: DiagnosticStatus) -> str:
    return "" if status.level == status.OK else status.message


def _figures(status: DiagnosticStatus | None) -> dict[str, str]:
    return {pair.key: pair.value for pair in status.values} if status else {}
