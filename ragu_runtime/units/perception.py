"""Once a scene, and again when it changes: find the objects, and warp the pool through them."""

from ragu_core.control.episode import Episode
from ragu_core.demos.named_pools import pool_for
from ragu_core.errors import RaguError
from ragu_core.perception.detector import Detector
from ragu_core.perception.scene import Perception, Scene, Views
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_runtime import sources
from ragu_runtime.events import Call, Found, Performed, Problem, Reading, Tick, WarpedPool
from ragu_runtime.observing import Observer
from ragu_runtime.units.unit import Unit

_PATIENCE_NS = 1_200_000_000  # for the rest of the cameras


class PerceptionUnit(Unit):
    """Looks at each new set of frames. A look may take seconds."""

    name = "perception"
    hears, says = (Episode,), (WarpedPool, Found)

    def __init__(self, robot: Robot, settings: Settings) -> None:
        self._settings, pool = settings.perception, pool_for(settings.retrieval)
        self._perception = Perception(robot, pool, Detector(self._settings), self._settings)
        self._observer = Observer((), settings.policy.image_timeout_s)
        self._cameras = self._settings.camera_names()
        self.sources = (sources.JOINTS, *map(sources.rgbd, self._cameras))
        self._frames: dict[str, Reading] = {}
        self._scene: Scene | None = None
        self._looked_ns = 0

    def perform(self, call: Call) -> WarpedPool:
        views = _views(call)
        if call.name == "refresh" and self._scene:
            self._scene = self._perception.refresh(self._scene, views)
        else:
            self._scene = None
            self._scene = self._perception.look(views, call.text, call.seed)
        return WarpedPool(self.episode.id, self._scene.warped_pool)

    def _decide(self, event: object, now_ns: int) -> None:
        match event:
            case Episode():
                if event.id != self.episode.id:
                    self._scene = None
                self.episode = event
            case Reading(source=sources.JOINTS):
                self._observer.add(event)
            case Reading():
                self._frames[str(sources.camera_of(event.source))] = event
            case Tick() if self.episode.looking:
                wanted = self._settings.follow_objects or not self._scene
                if wanted and (frames := self._new_frames(now_ns)):
                    self._look(frames, now_ns)

    def _new_frames(self, now_ns: int) -> list[Reading]:
        """One from each camera, oldest first; or after a while, from those that are working."""
        since_ns = max(self._looked_ns + 1, self.episode.since_ns)
        fresh = {camera: frame for camera, frame in self._frames.items() if frame.key >= since_ns}
        if missing := [camera for camera in self._cameras if camera not in fresh]:
            if now_ns - since_ns < _PATIENCE_NS:
                return []
            error = RaguError(f"no calibrated frame from camera {', '.join(missing)}")
            self._say(Problem(self.name, error))
        return sorted(fresh.values(), key=lambda frame: frame.key)

    def _look(self, frames: list[Reading], now_ns: int) -> None:
        inputs = tuple(r for frame in frames for r in (self._observer.joints_at(frame.key), frame))
        before, episode, self._looked_ns = self._scene, self.episode, now_ns
        call = Call("refresh" if before else "look", now_ns, inputs, episode.task, episode.seed)
        pool = self.perform(call)
        assert self._scene
        is_new = not before or self._scene.warped_pool is not before.warped_pool
        if is_new:
            self._say(pool)
            self._say(Found(episode.id, self._scene, _views(call)))
        self._say(Performed(call, pool if is_new else None))
        if self._scene.problem:
            raise RaguError(self._scene.problem)


def _views(call: Call) -> Views:
    readings = [each for each in call.inputs if isinstance(each, Reading)]
    return {
        str(sources.camera_of(frame.source)): (frame.value, joints.value)
        for joints, frame in zip(readings[::2], readings[1::2], strict=True)
    }
