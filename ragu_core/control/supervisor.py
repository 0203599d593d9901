"""The episode and the controller, kept in step. It reads no clock."""

from dataclasses import replace
from enum import Enum

from ragu_core.arrays import Floats
from ragu_core.control.controller import Controller
from ragu_core.control.episode import Episode, Outcome
from ragu_core.control.watchdog import fresh
from ragu_core.errors import InputError
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings


class Verb(str, Enum):
    """What can be asked of control."""

    START = "start"
    CONFIRM = "confirm"
    DONE = "done"
    STOP = "stop"
    RESUME = "resume"
    HOME = "home"
    HOLD = "hold"
    OPEN = "open"


class Supervisor:
    """Takes requests to start, stop, resume and so on, and latches the controller's faults."""

    def __init__(self, robot: Robot, settings: Settings, run: str = "") -> None:
        control = settings.control
        if settings.hardware and not control.limits:
            raise InputError("control.limits cannot be turned off on hardware")
        # The arm in a bag does not follow our commands, and one with its own limits may not.
        if settings.use_sim_time or not control.limits:
            control = control.model_copy(update={"max_tracking_error_rad": float("inf")})
        self.controller = Controller(robot, control, settings.policy.image_timeout_s)
        self.robot, self.episode = robot, Episode(run=run)
        self._timeout_s = control.episode_timeout_s
        self._asks_to_confirm = control.confirm and settings.hardware and settings.guidance.enabled

    def apply(self, verb: Verb, now_ns: int, text: str = "", seed: int = 0) -> None:
        """`text` is the task of a start, the reason for a stop or a hold, or the arm to open. A
        request that cannot be met raises RaguError and changes nothing."""
        self._latch()
        controller, episode = self.controller, self.episode
        match verb:
            case Verb.START:
                episode = episode.start(text, seed, now_ns, self._asks_to_confirm)
            case Verb.CONFIRM:
                episode = episode.confirm(now_ns)
            case Verb.RESUME:
                episode = episode.resume(now_ns)
            case Verb.STOP:
                episode = episode.stop(text)
            case Verb.DONE:
                episode = episode.finish()
            case Verb.HOME:
                episode = episode.home()
                controller.home(now_ns)
            case Verb.HOLD:
                controller.hold(now_ns, text)
            case Verb.OPEN:
                controller.open_gripper([arm.name for arm in self.robot.arms].index(text), now_ns)
        if episode.looking and episode != self.episode:
            controller.check_in_range(now_ns)
        self._become(episode, now_ns)

    def end(self, outcome: Outcome, cause: str, now_ns: int) -> None:
        self._latch()
        self._become(self.episode.finish(outcome, cause), now_ns)

    def _become(self, episode: Episode, now_ns: int) -> None:
        if episode != self.episode and episode.running:
            self.controller.run(now_ns)
        elif not (episode.running or episode.homing):
            self.controller.stop(now_ns)
        self.episode = episode

    def tick(self, now_ns: int) -> Floats | None:
        command = self.controller.tick(now_ns)
        self._latch()
        if self.episode.running and not fresh(self.episode.since_ns, now_ns, self._timeout_s):
            cause = f"it has run for {self._timeout_s:g} s, its control.episode_timeout_s"
            self.end(Outcome.TIMED_OUT, cause, now_ns)
        if self.episode.homing and not self.controller.homing and command is None:
            self.episode = replace(self.episode, homing=False)
        return command

    def _latch(self) -> None:
        if self.controller.fault and (self.episode.running or self.episode.homing):
            self.episode = self.episode.stop(self.controller.fault)
