"""Steps for a bag that has none, or whose own no longer fit the settings."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from orpa_core.feedback import Kind
from orpa_core.language import understand
from orpa_core.language.repeats import Repeats
from ragu_core.control.episode import Episode
from ragu_core.errors import InputError
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_nodes import topics
from ragu_tools.replay.inputs import Index
from ragu_tools.replay.stack import OUTPUTS, Stack
from ragu_tools.replay.steps import LATEST, Step

_INFERENCE_NS = 50_000_000
_LOOK_NS = 500_000_000
_LONGEST_NS = 24 * 3600 * 10**9
_JOINTS = topics.JOINT_STATES.name


def one_episode(index: Index, robot: Robot, settings: Settings) -> list[Step]:
    """A start, the words that were said, and a tick each period while there are joint states."""
    if _JOINTS not in index.stamps:
        raise InputError(
            f"no topic reports all of {', '.join(robot.joint_names)}; name the ones that do with "
            "--topic joints=TOPIC"
        )
    first_ns, last_ns = index.stamps[_JOINTS][[0, -1]].tolist()
    if last_ns - first_ns > _LONGEST_NS:
        raise InputError("the joint states' stamps span more than a day")
    tasks = [text for topic, _, text in index.words if topic == topics.TASK.name]
    task = next(iter(tasks), settings.task)
    steps = [
        Step("control", "start", first_ns, text=task, seed=settings.sim.seed),
        Step("residual", "start", first_ns),
    ]
    repeats = Repeats(settings.feedback.repeat_window_s)
    for topic, stamp_ns, text in index.words:
        if topic == topics.FEEDBACK_TEXT.name and not repeats.is_repeat(text, stamp_ns):
            heard, said_ns = understand(text), max(stamp_ns, first_ns)
            steps.append(Step("residual", "hear", said_ns, text=text))
            if heard.kind == Kind.STOP:
                steps += [Step("control", "stop", said_ns), Step("residual", "stop", said_ns)]
            elif heard.clears_stop:
                steps.append(Step("control", "resume", said_ns))
    steps += [Step("control", "tick", ns) for ns in range(first_ns, last_ns + 1, robot.period_ns)]
    return sorted(steps, key=lambda step: step.now_ns)


class Schedule:
    """Does what the nodes would, on an ideal computer with an inference time of 50 ms."""

    def __init__(self, index: Index, stack: Stack, settings: Settings) -> None:
        self._index, self._settings, sampler = index, settings, stack.planner.sampler
        self._planned_from = [topics.image(camera).name for camera in sampler.cameras]
        self._planned_from += [topics.OBJECTS.name] * sampler.needs_objects
        self._corrected_from = [topics.image(camera).name for camera in stack.corrector.cameras]
        cameras = settings.perception.camera_names() if settings.guidance.enabled else ()
        self._frames = [topics.rgbd(camera).name for camera in cameras]
        for topic in (*self._planned_from, *self._frames):
            if topic not in index.stamps:
                name = topics.camera_of(topic) or "objects"
                hint = f"--topic {name}=TOPIC"
                if topic in self._frames:
                    hint = "a rig file for its depth and calibration, or --method base"
                raise InputError(f"the bag has nothing for {name}; give {hint}")

    def around(self, steps: Iterable[Step]) -> Iterator[Step]:
        """Of `steps`, only the episodes, the words and the ticks are kept."""
        episode, planned_ns, looked_ns, ready_ns = Episode(), 0, 0, None
        for step in steps:
            now_ns = step.now_ns
            if step.node == "residual" and step.call in ("start", "hear", "overhear", "stop"):
                yield replace(step, used=self._latest(now_ns, self._corrected_from))
                yield from self._issue(now_ns)
            if step.node != "control" or step.call == "chunk":
                continue
            if step.call == "start":
                episode = Episode(task=step.text, seed=step.seed, active=True, since_ns=now_ns)
                planned_ns, looked_ns, ready_ns = 0, 0, None
                yield Step("policy", "start", now_ns, seed=step.seed)
            elif step.call in ("stop", "resume", "done"):
                changes = {"stop": episode.stop(), "done": episode.finish()}
                episode = changes.get(step.call) or episode.resume(now_ns)
            elif step.call == "tick" and episode.running:
                if self._frames and now_ns - looked_ns >= _LOOK_NS:
                    if not looked_ns or self._settings.perception.follow_objects:
                        yield from self._look(now_ns, episode, first=not looked_ns)
                    looked_ns = now_ns
                if ready_ns and now_ns >= ready_ns:
                    yield Step("residual", "chunk", now_ns, ((OUTPUTS["policy"], LATEST),))
                    ready_ns = None
                    yield from self._issue(now_ns)
                if not ready_ns and now_ns > planned_ns:
                    yield self._plan(now_ns, episode)
                    planned_ns, ready_ns = now_ns, now_ns + _INFERENCE_NS
                yield Step("residual", "review", now_ns, self._latest(now_ns, self._corrected_from))
            yield replace(step, used=self._latest(now_ns, self._planned_from))

    def _plan(self, now_ns: int, episode: Episode) -> Step:
        """The planner itself passes over a step that is not due."""
        latest = self._latest(now_ns, self._planned_from)
        taken_ns = min(ns for topic, ns in latest if topic != topics.OBJECTS.name)
        others = (OUTPUTS["residual"], LATEST), (topics.EPISODE.name, episode.since_ns)
        used = (*self._latest(taken_ns, ()), *latest, *others)
        return Step("policy", "plan", now_ns, used, text=episode.task)

    def _look(self, now_ns: int, episode: Episode, first: bool) -> Iterator[Step]:
        used: tuple[tuple[str, int], ...] = ()
        for topic, stamp_ns in self._latest(now_ns, self._frames)[1:]:
            used += (*self._latest(stamp_ns, ()), (topic, stamp_ns))
        call = "look" if first else "refresh"
        yield Step("perception", call, now_ns, used, text=episode.task, seed=episode.seed)
        yield Step("retrieval", "prune", now_ns, ((OUTPUTS["perception"], LATEST),))
        yield Step("policy", "candidates", now_ns, ((OUTPUTS["retrieval"], LATEST),))

    def _issue(self, now_ns: int) -> Iterator[Step]:
        yield Step("residual", "issue", now_ns)
        used = (OUTPUTS["residual"], LATEST), *self._latest(now_ns, self._planned_from)
        yield Step("control", "chunk", now_ns, used)

    def _latest(self, now_ns: int, names: Iterable[str]) -> tuple[tuple[str, int], ...]:
        """The joints first."""
        found = ((topic, self._index.at(topic, now_ns)) for topic in (_JOINTS, *names))
        return tuple((topic, stamp_ns) for topic, stamp_ns in found if stamp_ns is not None)
