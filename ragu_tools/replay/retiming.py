"""Running the units on a bag's sensors, when it has no steps or its own no longer fit."""

from collections.abc import Iterator

from ragu_core.arrays import Floats
from ragu_core.control.supervisor import Verb
from ragu_core.errors import InputError, RaguError
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_nodes import topics
from ragu_runtime import sources
from ragu_runtime.events import Call, Problem, Request, Words
from ragu_runtime.graph import Graph
from ragu_tools.replay.inputs import Index, Inputs
from ragu_tools.replay.sensors import Sensors
from ragu_tools.replay.steps import Step

INFERENCE_S = 0.05
_LONGEST_NS = 24 * 3600 * 10**9
_OPTIONAL = (sources.OBJECT_POSES, sources.STATE)
_ASKED_OF_CONTROL = (Verb.START, Verb.DONE, Verb.STOP, Verb.RESUME, Verb.HOME, Verb.OPEN)


def one_episode(index: Index, robot: Robot, settings: Settings) -> list[Step]:
    """A start, the words that were said, and a tick each period while there are joint states."""
    if sources.JOINTS not in index.stamps:
        raise InputError(
            f"no topic reports all of {', '.join(robot.joint_names)}; name the ones that do with "
            "--topic joints=TOPIC"
        )
    first_ns, last_ns = index.stamps[sources.JOINTS][[0, -1]].tolist()
    if last_ns - first_ns > _LONGEST_NS:
        raise InputError("the joint states' stamps span more than a day")
    tasks = [text for topic, _, text in index.words if topic == topics.TASK.name]
    task = next(iter(tasks), settings.task)
    steps = [Step("control", "start", first_ns, text=task, seed=settings.sim.seed)]
    for topic, stamp_ns, text in index.words:
        if topic == topics.FEEDBACK_TEXT.name:
            steps.append(Step("residual", "hear", max(stamp_ns, first_ns), text=text))
    steps += [Step("control", "tick", ns) for ns in range(first_ns, last_ns + 1, robot.period_ns)]
    return sorted(steps, key=lambda step: step.now_ns)


def retimed(
    steps: list[Step], graph: Graph, sensors: Sensors, index: Index, problems: list[str]
) -> tuple[Inputs, Iterator[tuple[Step, Floats | None]]]:
    """Of `steps`, only the requests, the words and the ticks are kept. The units do the rest."""
    wanted = sorted(
        source for source in graph.sources if source in index.stamps or source not in _OPTIONAL
    )
    for source in wanted:
        _require(index, source)
    steps = [step for step in steps if step.node in ("control", "residual")]
    latest = [[(source, index.at(source, step.now_ns)) for source in wanted] for step in steps]
    new = [
        [use for use in now if use not in before]
        for before, now in zip([[], *latest], latest, strict=False)
    ]
    inputs = Inputs(sensors, index, (use for uses in new for use in uses))

    def note(event: object) -> None:
        if isinstance(event, Problem):
            problems.append(f"{event.unit}: {event.error}")

    def ticks() -> Iterator[tuple[Step, Floats | None]]:
        for step, uses in zip(steps, new, strict=True):
            graph.send([inputs.take(*use) for use in uses], step.now_ns)
            try:
                if step.call == "tick":
                    yield step, graph.tick(step.now_ns)
                else:
                    _ask(graph, step)
            except InputError:
                raise
            except RaguError as error:
                problems.append(f"{step.node}: {error}")

    graph.watch = note
    return inputs, ticks()


def _require(index: Index, source: str) -> None:
    if source not in index.stamps:
        name = sources.camera_of(source) or "objects"
        hint = f"--topic {name}=TOPIC"
        if source == sources.rgbd(name):
            hint = "a rig file for its depth and calibration, or --method base"
        raise InputError(f"the bag has nothing for {name}; give {hint}")


def _ask(graph: Graph, step: Step) -> None:
    """Do what the operator did at that step, if anything."""
    if step.node == "control" and step.call in [verb.value for verb in _ASKED_OF_CONTROL]:
        graph.request(Request(Verb(step.call), step.text, step.seed), step.now_ns)
    elif step.node == "residual" and step.call in ("hear", "overhear"):
        # Words that a node recorded have been counted already, so each gets an id.
        graph.send([Words(step.text, str(step.sequence or ""))], step.now_ns)
    elif step.node == "residual" and step.call == "start":
        graph.units[step.node].perform(Call("start", step.now_ns, values=step.values))
