"""A bag in; the commands that the units make of it, beside those that were sent, out."""

import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ragu_core import configuration
from ragu_core.arrays import Floats
from ragu_core.errors import InputError, RaguError
from ragu_core.robot.description import Robot, load_robot
from ragu_core.settings import Settings
from ragu_nodes.run_record import fingerprints
from ragu_runtime.events import Call, Command, Ending
from ragu_runtime.graph import Graph
from ragu_sim.configuration import configure
from ragu_tools.eval.units import experiment_units
from ragu_tools.replay.bag import RecordedRun, open_bag
from ragu_tools.replay.inputs import Index, Inputs
from ragu_tools.replay.result import Replay
from ragu_tools.replay.retiming import INFERENCE_S, one_episode, retimed
from ragu_tools.replay.sensors import Sensors
from ragu_tools.replay.steps import Step, count_lost, in_order

# These decide when the nodes act and on what, so the recorded steps cannot show their effect.
_SCHEDULING = (
    *("policy.replan_s", "policy.cameras", "guidance.enabled"),
    *("perception.cameras", "perception.follow_objects"),
)
_MOST_PROBLEMS = 5

Ticks = Iterator[tuple[Step, Floats | None]]
"""Each recorded tick, with the command that is made now."""


def replay(
    path: Path,
    changes: Mapping[str, Any] = {},
    *,
    method: str | None = None,
    file: Path | None = None,
    mapping: Sequence[str] = (),
) -> Replay:
    """`changes`, `method` and `file` go over the bag's own settings, if it has any."""
    with open_bag(path) as bag:
        run = bag.run()
        settings = _settings(run, changes, method, file)
        robot = load_robot(settings.robot)
        sensors = Sensors(bag, robot, settings, mapping)
        index, notes = Index(sensors), _differences(run, settings) if run else []
        steps = list(in_order(run.steps)) if run else one_episode(index, robot, settings)
        before, now = (run.settings if run else settings).flat(), settings.flat()
        problems: list[str] = []
        if run and all(before[key] == now[key] for key in _SCHEDULING):
            graph = Graph(experiment_units(robot, settings))
            inputs = Inputs(sensors, index, (use for step in steps for use in step.used))
            ticks = _as_recorded(steps, graph, inputs, problems)
        else:
            # The arm in a bag does not follow our commands, and nobody is there to confirm.
            detached = settings.updated({"use_sim_time": True, "control.confirm": False})
            graph = Graph(experiment_units(robot, detached), {"policy": INFERENCE_S})
            inputs, ticks = retimed(steps, graph, sensors, index, problems)
            notes.append("the steps were timed afresh, with an inference time of 50 ms")
        result = _compared(ticks, graph, robot, is_ours=bool(run))
    if lost := inputs.missing + count_lost(run.steps if run else ()):
        notes.append(f"{lost} inputs or steps are not in the bag; earlier messages stood in")
    result.notes = [*notes, *list(dict.fromkeys(problems))[:_MOST_PROBLEMS]]
    if fault := graph.control.latest_episode.fault:
        result.notes.append(f"control stopped: {fault}")
    return result


def _settings(
    run: RecordedRun | None, changes: Mapping[str, Any], method: str | None, file: Path | None
) -> Settings:
    if not run:
        return configure(changes, method=method, file=file)
    # A bag must not be able to send its images to an address of its own choosing.
    base = run.settings.updated({"policy.server": ""})
    settings = configuration.configure(changes, method=method, file=file, over=base)
    if run.settings.policy.server and not (
        settings.policy.server or settings.policy.checkpoint != base.policy.checkpoint
    ):
        raise InputError("this run used a policy server; set policy.server or policy.checkpoint")
    return settings


def _differences(run: RecordedRun, settings: Settings) -> list[str]:
    before, now, prints = run.settings.flat(), settings.flat(), fingerprints(settings)
    notes = [
        f"{key} was {before[key]!r}, and is {now[key]!r}" for key in now if now[key] != before[key]
    ]
    changed = [key for key, value in run.fingerprints.items() if prints.get(key) != value]
    return notes + [
        f"the contents of {key} have changed" for key in changed if now[key] == before[key]
    ]


def _as_recorded(steps: list[Step], graph: Graph, inputs: Inputs, problems: list[str]) -> Ticks:
    """Make each recorded call again, with the same inputs."""
    for step in steps:
        taken = (inputs.take(topic, key) for topic, key in step.used)
        given, made = tuple(each for each in taken if each), None
        call = Call(step.call, step.now_ns, given, step.text, step.seed, step.force_n, step.values)
        try:
            made = graph.units[step.node].perform(call)
        except RaguError as error:
            problems.append(f"{step.node}: {error}")
        if isinstance(made, Ending):
            problems.append(f"{step.node}: {made.cause}")
        inputs.put(step.made, made)
        if step.call == "tick":
            yield step, made.joints if isinstance(made, Command) else None


def _compared(ticks: Ticks, graph: Graph, robot: Robot, is_ours: bool) -> Replay:
    started, commanded = time.perf_counter(), 0
    stamps_ns, commands, recorded, measured = [], [], [], []
    ours = theirs = None
    for step, command in ticks:
        if state := graph.control.controller.watchdog.measured:
            ours = ours if command is None else command
            theirs = theirs if step.values is None else step.values
            stamps_ns.append(step.now_ns)
            measured.append(state[1])
            commands.append(state[1] if ours is None else ours)
            recorded.append(state[1] if theirs is None else theirs)
            commanded += command is not None
    if not stamps_ns:
        raise InputError("the bag has no tick with a joint state")
    reference = np.array(recorded if is_ours else measured[1:] + measured[-1:])
    seconds = time.perf_counter() - started
    return Replay(
        robot, np.array(stamps_ns), np.array(commands), reference, is_ours, commanded, seconds
    )
