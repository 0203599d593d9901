"""`ragu train orpa`: the learned residual, from the simulator or from recorded episodes."""

import argparse
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ragu_core.errors import InputError
from ragu_core.files import replacing
from ragu_tools.cli.options import add_training
from ragu_tools.cli.report import Report

if TYPE_CHECKING:
    from orpa_core.learning.network import ResidualShape
    from orpa_core.learning.training import Pairs
    from ragu_core.robot.description import Robot

_EPISODES = 300
_WEIGHTS_BYTES = 2 * 2**20
_PAIRS_AN_EPISODE = 200
_RECORDED_PAIRS = 20_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TASK|ROBOT", help="such as aloha/insertion")
    parser.add_argument("--data", type=Path, metavar="PATH", help="recorded episodes; no simulator")
    parser.add_argument("--space", help="the action space of --data, such as so101, or a YAML file")
    parser.add_argument("--perturb", choices=("actions", "observations"), default="observations")
    add_training(parser)


def run(arguments: argparse.Namespace) -> Report:
    from orpa_core.learning.training import train_residual

    if arguments.space and not arguments.data:
        raise InputError("--space describes recorded episodes; add --data")
    with replacing(arguments.output, _WEIGHTS_BYTES) as scratch:
        robot, shape, parts = (_recorded if arguments.data else _simulated)(arguments)
        if not parts:
            raise InputError("there is no successful episode to train on")
        steps = arguments.steps or (3000 if shape.cameras else 1000)
        estimator, error_m = train_residual(parts, robot, shape, steps, arguments.seed)
        estimator.save(scratch)
    pairs = sum(len(part[0]) for part in parts)
    data = {"pairs": pairs, "held_out_error_m": error_m, "output": str(arguments.output)}
    text = f"{pairs} pairs; median error on held-out pairs {1000 * error_m:.1f} mm"
    return Report(data, f"{text}\nwrote {arguments.output}")


def _recorded(arguments: argparse.Namespace) -> "tuple[Robot, ResidualShape, list[Pairs]]":
    from tqdm import tqdm

    from orpa_core.learning.learned import shape_for
    from orpa_core.learning.recorded import recorded_references
    from orpa_core.learning.training import make_pairs
    from ragu_core.policies.actions.space import load_space
    from ragu_core.robot.description import load_robot

    name = arguments.target
    robot = load_robot(name if name.lower().endswith((".yaml", ".yml")) else name.partition("/")[0])
    shape, observations = shape_for(robot, cameras=()), arguments.perturb == "observations"
    space = load_space(arguments.space) if arguments.space else None
    references = list(
        islice(recorded_references(arguments.data, robot, space), arguments.episodes or _EPISODES)
    )
    count = _RECORDED_PAIRS // max(len(references), 1) + 1
    parts = [
        make_pairs(reference, robot, shape, count, arguments.seed + at, observations)
        for at, reference in enumerate(tqdm(references, desc="perturbing", unit="episode"))
    ]
    return robot, shape, parts


def _simulated(arguments: argparse.Namespace) -> "tuple[Robot, ResidualShape, list[Pairs]]":
    from orpa_core.learning.learned import shape_for
    from ragu_core.robot.description import load_robot
    from ragu_sim.configuration import configure
    from ragu_sim.tasks.catalogue import TASKS, on_task
    from ragu_tools.eval.workers import map_seeds

    settings = configure({"sim.scene" if "/" in arguments.target else "robot": arguments.target})
    robot, scene = load_robot(settings.robot), settings.sim.scene
    shape = shape_for(robot, TASKS[scene].wrist_cameras)
    work = partial(_simulated_pairs, shape=shape, observations=arguments.perturb == "observations")
    episodes = arguments.episodes or _EPISODES
    seeds = range(arguments.seed * episodes, (arguments.seed + 1) * episodes)
    parts = map_seeds(partial(on_task, scene, work), seeds, "perturbing")
    return robot, shape, list(filter(None, parts))


def _simulated_pairs(
    task: Any, seed: int, shape: "ResidualShape", observations: bool
) -> "Pairs | None":
    from orpa_core.learning.training import make_pairs
    from ragu_sim.policies.references import simulated_reference

    reference = simulated_reference(task, seed)
    if not reference:
        return None
    return make_pairs(reference, task.world.robot, shape, _PAIRS_AN_EPISODE, seed, observations)
