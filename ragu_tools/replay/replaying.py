"""A bag in; the commands that the stack makes of it, beside those that were sent, out."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ragu_core import configuration
from ragu_core.errors import InputError, RaguError
from ragu_core.robot.description import Robot, load_robot
from ragu_core.settings import Settings
from ragu_nodes.run_record import fingerprints
from ragu_sim.configuration import configure
from ragu_tools.replay.bag import RecordedRun, open_bag
from ragu_tools.replay.inputs import Index, Inputs
from ragu_tools.replay.result import Replay
from ragu_tools.replay.schedule import Schedule, one_episode
from ragu_tools.replay.sensors import Sensors
from ragu_tools.replay.stack import OUTPUTS, Stack, needed
from ragu_tools.replay.steps import LATEST, Step, count_lost, in_order

# These decide when the nodes act and on what, so the recorded steps cannot show their effect.
_SCHEDULING = (
    *("policy.replan_s", "policy.cameras", "guidance.enabled"),
    *("perception.cameras", "perception.follow_objects"),
)
_MOST_PROBLEMS = 5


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
        rescheduled = not run or any(before[key] != now[key] for key in _SCHEDULING)
        stack = Stack(robot, settings.updated({"use_sim_time": True}) if rescheduled else settings)
        if rescheduled:
            steps = list(Schedule(index, stack, settings).around(steps))
            notes.append("the steps were timed afresh, with an inference time of 50 ms")
        inputs = Inputs(sensors, index, (use for step in steps for use in needed(step)))
        result = _take(steps, stack, inputs, robot, is_ours=bool(run))
    if lost := inputs.missing + count_lost(run.steps if run else ()):
        notes.append(f"{lost} inputs or steps are not in the bag; earlier messages stood in")
    result.notes[:0] = notes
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


def _take(steps: list[Step], stack: Stack, inputs: Inputs, robot: Robot, is_ours: bool) -> Replay:
    started, problems = time.perf_counter(), dict[str, None]()
    stamps_ns, commands, recorded, measured, commanded = [], [], [], [], 0
    ours = theirs = None
    for step in steps:
        made = None
        try:
            given = [(topic, key, inputs.take(topic, key)) for topic, key in needed(step)]
            made = getattr(stack, step.node)(step, given)
        except RaguError as error:
            if len(problems) < _MOST_PROBLEMS:
                problems[f"{step.node}: {error}"] = None
        if step.node in OUTPUTS and made:
            inputs.put(OUTPUTS[step.node], step.made, made)
        elif (step.node, step.call) == ("residual", "start"):
            inputs.put(OUTPUTS["residual"], LATEST, None)
        elif step.call == "tick" and (state := stack.supervisor.controller.watchdog.measured):
            ours = ours if made is None else made
            theirs = theirs if step.values is None else step.values
            stamps_ns.append(step.now_ns)
            measured.append(state[1])
            commands.append(state[1] if ours is None else ours)
            recorded.append(state[1] if theirs is None else theirs)
            commanded += made is not None
    if not stamps_ns:
        raise InputError("the bag has no tick with a joint state")
    if fault := stack.supervisor.episode.fault:
        problems[f"control stopped: {fault}"] = None
    reference = np.array(recorded if is_ours else measured[1:] + measured[-1:])
    seconds = time.perf_counter() - started
    return Replay(
        robot,
        np.array(stamps_ns),
        np.array(commands),
        reference,
        is_ours,
        commanded,
        seconds,
        [*problems],
    )
