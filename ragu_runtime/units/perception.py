"""Once a step, and again when the scene changes: find the objects, and say where the work is."""

from dataclasses import replace
from itertools import pairwise

from ragu_core.control.episode import Episode, Outcome
from ragu_core.errors import InputError, RaguError
from ragu_core.perception.given import GivenLocator
from ragu_core.perception.locating import camera_locator
from ragu_core.perception.locator import NotFoundError, Views
from ragu_core.perception.scene import Perception, Scene
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_core.tasks.failures import GaveUpError
from ragu_core.tasks.reading import read_task
from ragu_core.tasks.step import POLICY
from ragu_runtime import sources
from ragu_runtime.events import (
    Call,
    Ending,
    Found,
    Located,
    Performed,
    Problem,
    Reading,
    StepProgress,
    Tick,
)
from ragu_runtime.observing import Observer
from ragu_runtime.units.unit import Unit

_PATIENCE_NS = 1_200_000_000  # for the rest of the cameras
_UNGUIDED_AFTER_NS = 2_000_000_000
_POSES_ARE_OLD_NS = 1_000_000_000


class PerceptionUnit(Unit):
    """Takes the task through its steps, and ends the episode after the last. A look may take
    seconds.

    Its calls are `look` for the first step, `refresh` while a step runs, `next` once guidance has
    finished one. `unguided-look` and `unguided-next` leave a step to the policy, if its objects
    cannot be found.
    """

    name = "perception"
    hears, says = (Episode, StepProgress), (Located, Found, Ending)

    def __init__(self, robot: Robot, settings: Settings) -> None:
        self._settings = perception = settings.perception
        has_cameras = perception.uses_cameras
        cameras = camera_locator(perception, robot) if has_cameras else None
        self._given = GivenLocator(robot.table_height_m, cameras)
        self._perception = Perception(robot, self._given, perception)
        self._goes_unguided = perception.goes_unguided(settings.hardware)
        self._observer = Observer((), settings.policy.image_timeout_s)
        self._cameras = perception.camera_names() if has_cameras else ()
        self.sources = (sources.JOINTS, sources.OBJECT_POSES, *map(sources.rgbd, self._cameras))
        self._frames: dict[str, Reading] = {}
        self._poses: Reading | None = None
        self._looked_ns = 0
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.scene: Scene | None = None
        self._progress: StepProgress | None = None
        self._poses_used: Reading | None = None
        self._missing_since_ns: int | None = None
        self._has_ended = False

    def perform(self, call: Call) -> Located | Ending | None:
        readings = [each for each in call.inputs if isinstance(each, Reading)]
        joints = [each.value for each in readings if each.source == sources.JOINTS][-1]
        views, poses = _views(call), call.input(sources.OBJECT_POSES)
        self._given.give(poses.value if poses else ())
        perception, scene = self._perception, self.scene
        if call.name == "unguided-look":
            self.scene = perception.unguided_look(read_task(call.text), views, joints)
        elif call.name == "unguided-next" and scene:
            self.scene = perception.unguided_after(scene, views, joints)
        elif call.name == "look" or not scene:
            self.scene = None
            self.scene = perception.look(read_task(call.text), views, joints)
        elif call.name == "refresh":
            self.scene = perception.refresh(scene, views, joints)
        else:
            # Poses that were given once cannot show what has happened since.
            checks = not poses or call.now_ns - poses.key < _POSES_ARE_OLD_NS
            try:
                after = perception.after(scene, views, joints, checks)
            except GaveUpError as error:
                return Ending(self.episode.id, Outcome.GAVE_UP, str(error))
            if not after:
                return self._finished(scene)
            self.scene = after
        return self.located(self.scene, call)

    def located(self, scene: Scene, call: Call) -> Located:
        """What retrieval is told of a scene."""
        return Located(self.episode.id, scene.waypoints)

    def _finished(self, scene: Scene) -> Ending:
        if alone := [step.words for step in scene.steps if step.skill == POLICY]:
            cause = f"the policy came to rest, and ragu cannot tell whether it did {alone[0]!r}"
            return Ending(self.episode.id, Outcome.DONE, cause)
        return Ending(self.episode.id, Outcome.SUCCEEDED)

    def _decide(self, event: object, now_ns: int) -> None:
        match event:
            case Episode():
                if event.id != self.episode.id:
                    self._start_afresh()
                if event.since_ns != self.episode.since_ns:
                    self._missing_since_ns = None
                self.episode = event
            case StepProgress() if event.episode == self.episode.id:
                self._progress = event
                if event.progress.is_done:
                    self._looked_ns = now_ns  # in earlier frames the arm was still at work
            case Reading(source=sources.JOINTS):
                self._observer.add(event)
            case Reading(source=sources.OBJECT_POSES):
                self._poses = event
            case Reading():
                self._frames[str(sources.camera_of(event.source))] = event
            case Tick() if self.episode.looking and not self._has_ended:
                if (name := self._call_due()) and (inputs := self._new_inputs(name, now_ns)):
                    self._look(Call(name, now_ns, inputs, self.episode.task, self.episode.seed))

    def _call_due(self) -> str | None:
        if not self.scene:
            return "look"
        waypoints, progress = self.scene.waypoints, self._progress and self._progress.progress
        if progress and (progress.step, progress.attempt) == (waypoints.step, waypoints.attempt):
            if progress.is_done:
                return "next"
            if progress.work_is_over:
                return None
        return "refresh" if self._settings.follow_objects else None

    def _new_inputs(self, name: str, now_ns: int) -> tuple[Reading, ...]:
        """Each new frame after the joints of its moment, and the user's poses. Empty until there
        is something new to look at."""
        poses = (self._poses,) if self._poses else ()
        if self._cameras:
            frames = self._new_frames(now_ns)
            inputs = tuple(r for f in frames for r in (self._observer.joints_at(f.key), f))
            return inputs and inputs + poses
        is_new = self._poses is not self._poses_used
        is_first_try = name != "refresh" and self._missing_since_ns is None
        is_retry = name != "refresh" and now_ns - self._looked_ns > _POSES_ARE_OLD_NS
        if not (is_new or is_first_try or is_retry):
            return ()
        self._poses_used = self._poses
        return self._observer.joints_at(now_ns), *poses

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

    def _look(self, call: Call) -> None:
        before, self._looked_ns = self.scene, call.now_ns
        try:
            made = self.perform(call)
        except InputError as error:
            if call.name == "next":  # or the arm would wait for ever
                self._end(Ending(self.episode.id, Outcome.NOT_FOUND, str(error)))
            raise
        except NotFoundError as error:
            if not self._goes_unguided or self._missing_for_ns(call) < _UNGUIDED_AFTER_NS:
                self._keep_looking(call, str(error))
                return
            call = replace(call, name=f"unguided-{call.name}")
            made = self.perform(call)
            assert self.scene
            self.scene = replace(self.scene, problem=f"the policy runs unguided: {error}")
        scene = self.scene
        assert scene
        is_new = not before or scene.waypoints is not before.waypoints
        if isinstance(made, Ending):
            self._end(made)
        elif is_new:
            self._say(made)
            self._say(Found(self.episode.id, scene, _views(call)))
        self._say(Performed(call, made if is_new else None))
        if scene.waypoints.searching:
            self._keep_looking(call, scene.problem or "the object is lost")
            return
        self._missing_since_ns = None
        if scene.problem:
            self._say(Problem(self.name, RaguError(scene.problem)))

    def _missing_for_ns(self, call: Call) -> int:
        if self._missing_since_ns is None:
            self._missing_since_ns = call.now_ns
        return call.now_ns - self._missing_since_ns

    def _keep_looking(self, call: Call, problem: str) -> None:
        self._say(Problem(self.name, NotFoundError(problem)))
        if self._missing_for_ns(call) >= 1e9 * self._settings.search_s:
            self._end(Ending(self.episode.id, Outcome.NOT_FOUND, problem))

    def _end(self, ending: Ending) -> None:
        self._has_ended = True
        self._say(ending)


def _views(call: Call) -> Views:
    readings = [each for each in call.inputs if isinstance(each, Reading)]
    return {
        camera: (frame.value, joints.value)
        for joints, frame in pairwise(readings)
        if (camera := sources.camera_of(frame.source))
    }
