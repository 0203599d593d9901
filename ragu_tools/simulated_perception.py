"""The perception and retrieval nodes' work on a simulated clock, for evaluation."""

from ragu_core.perception.detector import Detector
from ragu_core.perception.scene import NotFoundError, Perception, Scene, Views
from ragu_core.retrieval.prune import prune
from ragu_core.retrieval.routes import Routes
from ragu_core.settings import PerceptionSettings, RetrievalSettings
from ragu_sim.pools import open_pool
from ragu_sim.tasks.task import Task

_FRAME_NS = 500_000_000
_DETECTION_NS = 500_000_000


class SimulatedPerception:
    def __init__(
        self, task: Task, settings: PerceptionSettings, retrieval: RetrievalSettings
    ) -> None:
        self._task, self._settings, self._top_k = task, settings, retrieval.top_k
        self._perception = Perception(
            task.world.robot, open_pool(retrieval.pool), Detector(settings), settings
        )
        self._first: tuple[object, Scene | NotFoundError] | None = None

    def start(self, episode: object, instruction: str) -> Routes:
        """Look at a task that has just been reset. Methods share the look for one `episode`."""
        if not self._first or self._first[0] != (episode, instruction):
            try:
                self._first = (
                    (episode, instruction),
                    self._perception.look(self._views(), instruction),
                )
            except NotFoundError as error:
                self._first = (episode, instruction), error
        else:
            self._views()  # so that the later frames' noise is the same for every method
        if isinstance(scene := self._first[1], NotFoundError):
            raise scene
        self._scene, self._next_ns, self._changed = scene, _FRAME_NS, False
        return prune(scene.warped_pool, self._top_k)

    def poll(self, now_ns: int) -> Routes | None:
        """New candidates, half a second after a frame in which an object had moved."""
        if not self._settings.follow_objects or now_ns < self._next_ns:
            return None
        if self._changed:
            self._changed = False
            return prune(self._scene.warped_pool, self._top_k)
        before, self._scene = self._scene, self._perception.refresh(self._scene, self._views())
        self._changed = self._scene.warped_pool is not before.warped_pool
        self._next_ns = now_ns + (_FRAME_NS if self._scene is before else _DETECTION_NS)
        return None

    def _views(self) -> Views:
        joints = self._task.world.joints
        return {
            camera: (self._task.rgbd(camera), joints) for camera in self._settings.camera_names()
        }
