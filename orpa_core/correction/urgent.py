"""The words that control obeys by itself, so that they work whatever has become of other nodes:
a stop, a resume, and "open" to an arm that is not running."""

from collections.abc import Callable
from dataclasses import replace

from orpa_core.feedback import Feedback, Kind, refusal
from ragu_core.control.episode import Episode
from ragu_core.control.supervisor import Verb
from ragu_core.errors import RaguError
from ragu_core.robot.description import Robot


def is_for_control(feedback: Feedback, episode: Episode) -> bool:
    """Whether control answers it. The residual node answers the rest."""
    if feedback.kind == Kind.OPEN:
        return not episode.running
    return feedback.kind in (Kind.STOP, Kind.RESUME)


def obey(
    feedback: Feedback, episode: Episode, robot: Robot, request: Callable[[Verb, str], object]
) -> Feedback:
    """Returns what was done. `request` takes a verb and a text, as `Supervisor.apply` does."""
    try:
        if feedback.kind == Kind.OPEN:
            request(Verb.OPEN, _arm_named(robot, feedback.arm))
        elif feedback.kind == Kind.STOP:
            if not episode.stopped:
                request(Verb.STOP, "")
        elif not episode.stopped:
            return replace(feedback, reason="the arm was not stopped")
        elif feedback.clears_stop:
            request(Verb.RESUME, "")
        else:
            cause = f" ({episode.fault})" if episode.fault else ""
            return refusal(f"the arm is stopped{cause}, and only the word 'resume' clears that")
    except RaguError as error:
        return refusal(str(error))
    return feedback


def _arm_named(robot: Robot, name: str | None) -> str:
    names = [arm.name for arm in robot.arms]
    if name is None and len(names) > 1:
        raise RaguError("name the gripper, as in 'open the left gripper'")
    if name not in (None, *names):
        raise RaguError(f"{robot.name} has no {name} arm")
    return name or names[0]
