"""Trial runs of the policy and the detector. Nothing is sent to the arm."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import RaguError, not_installed, one_line
from ragu_core.perception.detector import SIMULATED, Detector
from ragu_core.perception.locating import camera_locator
from ragu_core.perception.rig import load_rig
from ragu_core.perception.scene import references_of
from ragu_core.policies.interface import blank_observation
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_core.tasks.reading import read_task
from ragu_nodes.graph import is_simulated
from ragu_tools.doctor import Finding, Sensed


def check_models(settings: Settings, robot: Robot, sensed: Sensed) -> Iterator[Finding]:
    yield from _tried("checkpoint", lambda: _check_policy(settings, robot, sensed))
    if settings.guidance.enabled and settings.perception.detector not in (SIMULATED, "given"):
        yield from _tried("detector", lambda: _check_detector(settings, sensed))


def _tried(subject: str, check: Callable[[], Iterator[Finding]]) -> Iterator[Finding]:
    try:
        yield from check()
    except RaguError as error:
        yield Finding(subject, False, str(error))
    except ModuleNotFoundError as error:
        yield Finding(subject, False, str(not_installed(error)))
    except Exception as error:  # a user's model can raise anything, and the other checks stand
        yield Finding(subject, False, f"it fails with {type(error).__name__}: {one_line(error)}")


def _check_policy(settings: Settings, robot: Robot, sensed: Sensed) -> Iterator[Finding]:
    from orpa_core.correction.loading import load_corrector
    from ragu_core.planner import Planner

    if not (source := settings.policy.server or settings.policy.checkpoint):
        raise RaguError("none is set")
    sampler = Planner(robot, settings).sampler
    cameras = {*sampler.cameras, *load_corrector(settings.feedback, robot).cameras}
    _check_cameras(settings, robot, cameras)
    listing = ", ".join(sorted(cameras)) or "none"
    yield Finding("checkpoint", True, f"{source} loads; cameras: {listing}")
    if sampler.needs_objects:
        yield Finding("first chunk", True, "not checked: this policy needs object positions")
        return

    joints = robot.home if sensed.joints is None else sensed.joints
    seen = blank_observation(joints, sampler.cameras, settings.task)
    blank = [camera for camera in sampler.cameras if camera not in sensed.images]
    seen = replace(seen, images={**seen.images, **sensed.images})
    started = time.perf_counter()
    rows = sampler.sample(seen, None, False)
    conditions = f"sampled in {time.perf_counter() - started:.2f} s"
    if blank:
        conditions += f" with blank images for {', '.join(blank)}"
    origin = "the home pose" if sensed.joints is None else "the arm"
    ok, verdict = _jump(settings, robot, rows - joints, origin)
    yield Finding("first chunk", ok, f"{verdict}; {conditions}")


def _jump(settings: Settings, robot: Robot, moves: Floats, origin: str) -> tuple[bool, str]:
    """Whether control would follow the chunk, and why. `moves` are its rows less the joints."""
    if not np.isfinite(moves).all():
        return False, "it holds a number that is not finite"
    jumps_rad = np.abs(moves[0]) * ~robot.is_gripper
    most_rad, row_s = settings.control.max_jump_rad, settings.policy.period_s(robot.period_s)
    joint = robot.joint_names[jumps_rad.argmax()]
    text = f"starts {jumps_rad.max():.2f} rad from {origin} ({joint})"
    if (jumps_rad <= np.maximum(most_rad, robot.max_speed * row_s)).all():
        return True, text
    return False, (
        f"{text}, and over {most_rad:g} rad stops the arm: policy.actions may be wrong, or it was "
        "trained to start elsewhere"
    )


def _check_cameras(settings: Settings, robot: Robot, cameras: set[str]) -> None:
    offered, place = {*load_rig(settings.rig, robot, settings.driver.file)}, "the rig"
    if is_simulated(settings) and settings.sim.scene:
        from ragu_sim.tasks.catalogue import TASKS  # a real arm's machine need not have MuJoCo

        offered, place = offered | {*TASKS[settings.sim.scene].cameras}, settings.sim.scene
    elif not settings.hardware:
        return  # a bag will bring them
    if missing := cameras - offered:
        raise RaguError(
            f"it needs the camera {', '.join(sorted(missing))}, which {place} lacks; map its keys "
            f"with policy.cameras to {', '.join(sorted(offered)) or 'the cameras of a rig'}"
        )


def _check_detector(settings: Settings, sensed: Sensed) -> Iterator[Finding]:
    wanted = references_of(read_task(settings.task)[0]) if settings.task else []
    names = [each.words for each in wanted if not each.pixel] or ["bowl"]
    camera = next((c for c in settings.perception.camera_names() if c in sensed.images), None)
    image = sensed.images[camera] if camera else np.zeros((480, 640, 3), np.uint8)
    camera_locator(settings.perception, None)  # loads the segmenter and the checker too
    detector = Detector(settings.perception)
    started = time.perf_counter()
    found = detector.detect(image, names)
    detail = f"{settings.perception.detector} ran in {time.perf_counter() - started:.1f} s on "
    if camera:
        scores = (f"{name} {box.score:.2f}" for name, box in zip(names, found, strict=True))
        detail += f"camera {camera}; scores: {', '.join(scores)}"
    else:
        detail += "a blank image"
    yield Finding("detector", True, detail)
