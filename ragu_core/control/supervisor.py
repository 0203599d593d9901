"""The episode and the controller, kept in step. It reads no clock."""

from dataclasses import replace

from ragu_core.arrays import Floats
from ragu_core.control.controller import Controller
from ragu_core.control.episode import Episode
from ragu_core.errors import RaguError
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings


class Supervisor:
    """Takes requests to start, stop, resume and so on, and latches the controller's faults."""

    def __init__(self, robot: Robot, settings: Settings, run: str = "") -> None:
        control = settings.control
        if settings.use_sim_time:  # the arm in a bag does not follow our commands
            control = control.model_copy(update={"max_tracking_error_rad": float("inf")})
        self.controller = Controller(robot, control, settings.policy.image_timeout_s)
        self.robot, self.episode = robot, Episode(run=run)

    def apply(self, verb: str, now_ns: int, text: str = "", seed: int = 0) -> None:
        """`text` is the task of a start, the reason for a stop or a hold, or the arm to open. A
        request that cannot be met raises RaguError and changes nothing."""
        self._latch()
        controller, episode = self.controller, self.episode
        if verb == "start":
            episode = episode.start(text, seed, now_ns)
            controller.check_in_range(now_ns)
        elif verb == "home":
            episode = episode.home()
            controller.home(now_ns)
        elif verb == "resume":
            episode = episode.resume(now_ns)
            if episode.running:
                controller.check_in_range(now_ns)
        elif verb == "stop":
            episode = episode.stop(text)
        elif verb == "done":
            episode = episode.finish()
        elif verb == "hold":
            controller.hold(now_ns, text)
        elif verb == "open":
            controller.open_gripper([arm.name for arm in self.robot.arms].index(text), now_ns)
        else:
            raise RaguError(f"control cannot {verb}")
        if episode != self.episode and episode.running:
            controller.run(now_ns)
        elif not (episode.running or episode.homing):
            controller.stop(now_ns)
        self.episode = episode

    def tick(self, now_ns: int) -> Floats | None:
        command = self.controller.tick(now_ns)
        self._latch()
        if self.episode.homing and not self.controller.homing and command is None:
            self.episode = replace(self.episode, homing=False)
        return command

    def _latch(self) -> None:
        if self.controller.fault and (self.episode.running or self.episode.homing):
            self.episode = self.episode.stop(self.controller.fault)
