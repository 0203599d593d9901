"""What a real gripper makes of a command, so that no driver loosens a grip by accident.

Openings run from 0, closed, to 1, open. Fingers that hold something stop at its width, so a
command equal to that reading would take the force off it. Such a command comes from a policy that
copies its state, and from a control node that has just restarted.
"""

_SAME = 0.05
FULLY_OPEN = 0.98


def should_open(command: float, measured: float, is_open: bool | None) -> bool | None:
    """For a gripper that only opens or closes fully. `is_open` is the last answer, if any."""
    if command > 0.5:
        wider = command >= min(measured + _SAME, FULLY_OPEN)
        return True if wider else is_open
    if is_open is None and command > measured - _SAME:
        return None
    return False


def servo_target(command: float, measured: float, last: float | None) -> float | None:
    """For a gripper that takes any opening. `last` is the last answer; None leaves it alone."""
    may_be_squeezing = last is None or last < measured - _SAME
    repeats_reading = abs(command - measured) < _SAME and command < FULLY_OPEN
    return last if may_be_squeezing and repeats_reading else command
