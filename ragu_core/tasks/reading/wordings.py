"""The words that ask for each skill."""

from ragu_core.tasks.step import Wording

_PLACES = ("in", "on", "next-to", "left-of", "right-of", "in-front-of", "behind")
_CARRY = (
    "put place move drop set transfer bring carry lay deposit stack take pick grab fetch lift "
    "get return relocate position leave store keep throw toss"
)
_OPEN = "open, pull open, slide open, swing open, draw open, pull out, slide out, draw out"
_CLOSE = (
    "close, shut, push shut, push closed, push close, push in, slide shut, slide closed, "
    "slide close, slide in, swing shut, swing closed"
)
WORDINGS = (
    Wording("pick-and-place", "move", tuple(_CARRY.split()), _PLACES),
    Wording("push", "move", ("push", "slide", "nudge", "shove"), _PLACES),
    Wording("open", "furniture", tuple(_OPEN.split(", "))),
    Wording("close", "furniture", tuple(_CLOSE.split(", "))),
    Wording("wipe", "tool", ("wipe", "clean", "mop", "scrub")),
)
