"""The episode and the controller, kept in step. It reads no clock."""

from dataclasses import replace

from ragu_core.arrays import Floats
from ragu_core.control.controller import Controller
from ragu_core.control.episode import Episode
from ragu_core.errors import RaguError
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings


class Supervisor:
    def __init__(self, robot: Robot, settings: Settings, run: str = "") -> None:
        control = settings.control
        if settings.use_sim_time:  # the arm in a bag does not follow our commands
            control = control.model_copy(update={"max_tracking_error_rad": float("inf")})
        self.controller = Controller(robot, control, settings.policy.image_timeout_s)
        self.episode = Episode(run=run)

    def apply(self, verb: str, now_ns: int, text: str = "", seed: int = 0) -> None:
        """`text` is the task of a start, or the reason for a stop or a hold. A request that
        cannot be met raises RaguError and changes nothing."""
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
        else:
            raise RaguError(f"control cannot {verb}")
        if episode != self.episode and episode.running:
            controller.run(now_ns)
        elif not (episode.running or episode.homing):
            controller.stop(now_ns)
        self.episode = episode

    def tick(self, now_ns: int) -> Floats | None:
        controller, fault = self.controller, self.controller.fault
        command = controller.tick(now_ns)
        if controller.fault and not fault:
            self.episode = self.episode.stop(controller.fault)
        elif self.episode.homing and not controller.homing and command is None:
            self.episode = replace(self.episode, homing=False)
        return command
