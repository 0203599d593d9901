"""The ways in which ragu itself finds that a step cannot be finished."""

from ragu_core.errors import RaguError


class GaveUpError(RaguError):
    """A grasp, or a whole step, has been tried as often as it may."""


class TimedOutError(RaguError):
    """A step has taken longer than it may."""


FAILURES = {"gave_up": GaveUpError, "timed_out": TimedOutError}
"""By the key under which a server reports each."""
