"""Once a scene, and again when it changes: find the objects, and warp the pool through them."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from ragu import msg

from ragu_core.control.episode import Episode
from ragu_core.demos.named_pools import pool_for
from ragu_core.observing import Observer
from ragu_core.perception.detector import Detector
from ragu_core.perception.scene import Perception, Scene, Views
from ragu_nodes import images, messages, route_messages, topics
from ragu_nodes.node import RaguNode, used_by

_POLL_S = 0.05
_PATIENCE_NS = 1_200_000_000  # for the rest of the cameras


@dataclass(frozen=True)
class _Job:
    """One look, under way on the worker's thread."""

    scene: Future[Scene]
    episode: Episode
    views: Views
    used: messages.Used
    began_ns: int


class PerceptionNode(RaguNode):
    """Looks on a thread of its own, so that a slow detector delays no heartbeat or episode."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        settings = self.settings.perception
        pool = pool_for(self.settings.retrieval)
        self._perception = Perception(self.robot, pool, Detector(settings), settings)
        self._observer = Observer((), self.settings.policy.image_timeout_s)
        self._cameras = settings.camera_names()
        self._frames: dict[str, msg.RgbdFrame] = {}
        self._scene: Scene | None = None
        self._looked_ns = 0
        self._warped = topics.WARPED_POOL.publisher(self)
        self._detections = topics.DETECTIONS.publisher(self)
        self.follow_episodes(self._on_episode)
        self.feed(self._observer)
        for camera in self._cameras:
            self.listen(topics.rgbd(camera), partial(self._frames.__setitem__, camera))
        # A detection takes a core for seconds, and no tick waits on it.
        self._worker = ThreadPoolExecutor(1, initializer=os.nice, initargs=(5,))
        self._job: _Job | None = None
        self.create_timer(_POLL_S, self.guarded(self._poll))

    def close(self) -> None:
        self._worker.shutdown()

    def _on_episode(self) -> None:
        self._scene = None

    def _poll(self) -> None:
        if not (job := self._job):
            self._look()
        elif job.scene.done():
            self._job = None
            if job.episode.id == self.episode.id:
                self._looked_ns = self.now_ns()  # the frames that came meanwhile are old already
                self._publish(job)

    def _look(self) -> None:
        if not self.episode.running or (
            self._scene and not self.settings.perception.follow_objects
        ):
            return
        since_ns = max(self._looked_ns, self.episode.since_ns)
        stamps = {camera: messages.stamp_of(frame.header) for camera, frame in self._frames.items()}
        fresh = sorted((c for c in stamps if stamps[c] > since_ns), key=stamps.__getitem__)
        if missing := [camera for camera in self._cameras if camera not in fresh]:
            if self.now_ns() - since_ns < _PATIENCE_NS:
                return
            self.report(f"no calibrated frame from camera {', '.join(missing)}")
        if not fresh:
            return
        views, used = {}, []
        for camera in fresh:
            frame = images.to_rgbd(self._frames[camera])
            views[camera] = frame, self._observer.joints_at(stamps[camera])
            used += [*used_by(self._observer), (topics.rgbd(camera).name, stamps[camera])]
        episode = self.episode
        if self._scene:
            scene = self._worker.submit(self._perception.refresh, self._scene, views)
        else:
            scene = self._worker.submit(self._perception.look, views, episode.task, episode.seed)
        self._job = _Job(scene, episode, views, used, self.now_ns())

    def _publish(self, job: _Job) -> None:
        before, episode = self._scene, job.episode
        self._scene = job.scene.result()
        if self._scene.problem:
            self.report(self._scene.problem)
        made = 0
        if not before or self._scene.warped_pool is not before.warped_pool:
            message = route_messages.from_routes(episode.id, self._scene.warped_pool)
            self._warped.publish(message)
            made = messages.checksum(message)
            self._detections.publish(_detections(episode.id, self._scene, job.views))
        call = "refresh" if before else "look"
        self.note(call, job.began_ns, job.used, text=episode.task, seed=episode.seed, made=made)


def _detections(episode: int, scene: Scene, views: Views) -> msg.Detections:
    found = msg.Detections(episode=episode)
    for name, fix in zip(scene.survey.goal.names, scene.fixes, strict=False):
        for seen in (each for each in fix.sightings if each.camera in views):
            points = (seen.origin_m + seen.ray)[None] if seen.points is None else seen.points
            pixels = views[seen.camera][0].calibration.project(points)
            found.cameras.append(seen.camera)
            found.names.append(name)
            found.scores.append(seen.score)
            found.boxes.extend([*pixels.min(axis=0) - 2, *pixels.max(axis=0) + 2])
    return found
