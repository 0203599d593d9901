"""An operator's sentence, understood by rule. Anything in doubt is refused, and moves nothing."""

import re
import unicodedata

from orpa_core.feedback import Feedback, Kind, refusal
from orpa_core.language.alarm import is_alarm
from orpa_core.language.motion_phrases import parse_motion
from orpa_core.language.vocabulary import UnclearError

MAX_CHARACTERS = 200

_ARM = re.compile(
    r"\b(?:(?:with|on|for) )?(?:the |your )?(left|right)[ -](?:arm|gripper|hand|robot)(?:'?s)?\b"
)
_BOTH = re.compile(r"\b(?:both|arms|grippers|hands|other)\b")
_PROHIBITION = re.compile(r"\b(?:don'?t|do not|never|avoid|without|no(?! ?[,.!;:]|$))\b")
_REQUEST = re.compile(r"^(?:please )?(?:can|could|would|will) you ")
_MANNERS = re.compile(r"\b(?:please|pls|plz|thanks|thank you)\b")
_OPENER = re.compile(
    r"^(?:(?:no|nope|yes|good|great|nice|better) ?[,.!;:]"
    r"|(?:ok|okay|oops|hmm+|um+|uh|oh|hey|sorry|actually|well|alright|all right|go ahead and)\b"
    # "Right, go up" only agrees, but "right, 2 cm" and "right, a bit" name a direction.
    r"|right(?: then| so)?(?= ?[,.!;:] ?(?!(?:by|about|just|please|a|an|another|slightly)\b)[a-z]"
    r"| (?:go|move|now|ok|okay|good|too|you|that'?s|it'?s)\b)"
    r"|[,.!;: ])+"
)
_AGREEMENT = re.compile(r"(?:(?:ok|okay|oh|ah|yes|yeah|good|great|right|then|so)\b\W*){2,}")

_THAT = r"(?: (?:that|this|it|(?:the|that|this|my|all)? ?(?:last )?(?:one|corrections?)))?"
_NOW = r"(?: (?:it|(?:the |your )?(?:gripper|fingers|hand)))?(?: (?:right )?now)?"
_WHOLE_SENTENCES = {
    Kind.GOOD: (
        r"(?:(?:that'?s|that is|this is|it'?s|it is|you'?re|looks?|looking|that looks|all|very"
        r"|much|just|now|yes|yeah|ok|okay) )*"
        r"(?:good|great|perfect|fine|nice|better|ok|okay|yes|yeah|yep|correct|excellent|exactly"
        r"|alright|well done|spot on)(?: (?:now|job|enough|there))?"
        r"|(?:(?:that'?s|that is|this is|it'?s|it is|you'?re|you are|looks?|seems|that looks|yes"
        r"|just|all|about|exactly|quite|absolutely) )+right(?: now)?"
        r"|(?:(?:that'?s|that is|this is|it'?s|it is|you'?re|you are|yes) )*"
        r"(?:(?:going|moving|heading) )?(?:in )?the right (?:way|direction|spot|place|one)"
        r"|that'?s it|right (?:there|here|on|you are)"
    ),
    Kind.UNDO: rf"(?:undo|revert|cancel|scratch){_THAT}(?: last)?|take (?:that|it) back",
    Kind.RESET: rf"(?:reset|clear)(?: all| everything)?{_THAT}|undo (?:all|everything){_THAT}",
    Kind.RESUME: r"resume(?: now)?|continue|proceed|carry on|go on|keep going|go(?: right)? ahead",
    Kind.WAIT: (
        r"(?:(?:(?:just )?wait(?: (?:a|one) (?:sec|second|moment|minute|bit))?|not yet|pause"
        r"|hold(?: on| up| it| still)?|hang on|(?:stay|keep|stand) (?:still|put)|stay"
        r"|(?:one|just a) (?:sec|second|moment|minute))(?: (?:right )?(?:there|here|now))? ?)+"
    ),
    Kind.CLOSE: rf"(?:now )?(?:close|shut|grab|grasp|grip){_NOW}",
    Kind.OPEN: rf"(?:now )?(?:open|release|let go|let it go){_NOW}",
    Kind.KEEP: rf"(?:keep|save|remember){_THAT}",
    Kind.FORGET: r"forget(?: (?:the )?(?:kept|saved)(?: corrections?)?)?",
}
# Control passes over any text that holds none of these.
_FOR_CONTROL = re.compile(f"{_WHOLE_SENTENCES[Kind.RESUME]}|{_WHOLE_SENTENCES[Kind.OPEN]}")


def understand(text: str) -> Feedback:
    """Any text with "stop" in it stops, whatever else it says and however long it is."""
    start = _normalise(text[:MAX_CHARACTERS])
    if _is_stop(text, start):
        return Feedback(Kind.STOP)
    if len(text) > MAX_CHARACTERS:
        return refusal(f"it is longer than {MAX_CHARACTERS} characters")
    try:
        return _understand(start)
    except UnclearError as error:
        return refusal(str(error))


def understand_urgent(text: str) -> Feedback | None:
    """The same for a stop, a resume or an "open", and None for the rest, in a tenth of the time."""
    start = _normalise(text[:MAX_CHARACTERS])
    if _is_stop(text, start):
        return Feedback(Kind.STOP)
    feedback = understand(text) if _FOR_CONTROL.search(start) else None
    return feedback if feedback and feedback.kind in (Kind.RESUME, Kind.OPEN) else None


def _is_stop(text: str, start: str) -> bool:
    return is_alarm(start) or (len(text) > MAX_CHARACTERS and "stop" in text.lower())


def _normalise(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold()
    text = text.translate(str.maketrans("_\u2019\u2018\u2212", " ''-", '"\u201c\u201d'))
    return " ".join(text.split()).strip("' ")


def _understand(text: str) -> Feedback:
    text, is_request = _REQUEST.subn("", text)
    if "?" in text and not is_request:
        raise UnclearError("it is a question")
    text = _MANNERS.sub("", text.replace("?", ""))
    arms = set(_ARM.findall(text))
    if len(arms) > 1 or _BOTH.search(text):
        raise UnclearError("name one arm in each message, as in 'left arm too high'")
    arm = arms.pop() if arms else None
    text = " ".join(_ARM.sub("", text).split())

    rest = _OPENER.sub("", text)
    for attempt in (text, rest):
        words = " ".join(re.sub(r"[,.!;:]", " ", attempt).split())
        for kind, pattern in _WHOLE_SENTENCES.items():
            if re.fullmatch(pattern, words):
                return Feedback(kind, arm, clears_stop="resume" in words)
    if "right" in text and _AGREEMENT.fullmatch(text):
        raise UnclearError("'right' may only mean yes; say 'go right' or 'too right'")
    if _PROHIBITION.search(rest):
        raise UnclearError("it says what not to do; say which way to go")
    (x, y, z, roll, pitch, yaw), exact = parse_motion(rest)
    return Feedback(Kind.CORRECT, arm, (x, y, z), (roll, pitch, yaw), exact)
