"""The words that a correction may hold."""


class UnclearError(Exception):
    """Why a sentence cannot be acted on."""


def _table(entries: dict[str, tuple[int, int]]) -> dict[str, tuple[int, int]]:
    return {word: meaning for words, meaning in entries.items() for word in words.split()}


# Word -> axis (x, y, z, then turns about them) and sign.
_WAYS = _table(
    {
        "away forward forwards ahead": (0, 1),
        "back backward backwards toward-me": (0, -1),
        "left leftward leftwards": (1, 1),
        "right rightward rightwards": (1, -1),
        "up upward upwards": (2, 1),
        "down downward downwards": (2, -1),
        "counterclockwise anticlockwise ccw": (5, 1),
        "clockwise cw": (5, -1),
    }
)
ORDERS = _table(
    {
        "further farther": (0, 1),
        "closer nearer": (0, -1),
        "higher raise lift rise": (2, 1),
        "lower descend": (2, -1),
    }
)
PLACES = _table({"far": (0, 1), "close near": (0, -1), "high": (2, 1), "low": (2, -1)})
DIRECTIONS = _WAYS | ORDERS | PLACES

TURN = {"rotate", "turn", "twist", "spin", "yaw"}
TILT = {"tilt", "roll", "pitch", "lean"}
TURNED = {"rotated", "turned", "twisted"}
TILTED = {"tilted", "rolled", "pitched", "leaning"}
COMMANDS = {"go", "move", "shift", "nudge", "come", "bring", "slide", "scoot", "aim", "more"}
COMMANDS |= {"need", "needs", "should", "try", "pull", "push", *TURN, *TILT}
STATES = {"is", "are", "its", "it's", "you're", "youre", "that's", "thats", "off", "still"}
STATES |= {"drifting", "drifted", "went", "gripper's", *TURNED, *TILTED}
FILLERS = {"the", "to", "by", "it", "you", "gripper", "arm", "hand", "wrist", "robot", "just"}
FILLERS |= {"now", "about", "around", "roughly", "be", "my", "side", "over", "again", "another"}
FILLERS |= {"toward", "towards", "even", "that", "going", "moving", "straight", "a", "an"}

_SMALL = r"(?:a )?(?:(?:tiny|little|wee) )?(?:bit|tad|touch|hair|smidge)|a little|little|slightly"
_LARGE = r"a lot|lots|way|a long way|(?<!too )(?<!so )much|far(?= too)"
REWRITES = (
    (r"\b(counter|anti)[ -]clockwise", r"\1clockwise"),
    (r"(?<=[a-z])-(?=[a-z])", " "),
    (r"\btowards? me\b", "toward-me"),
    (r"\b(?:(?<=closer )|(?<=close )|(?<=near ))to me\b|\bfrom me\b", ""),
    (r"\b(left|up|down|higher|lower|forward|closer|right) right now\b", r"\1"),
    (r"(?:(?<=left )|(?<=right ))of (?:the \w+|it|cent(?:er|re))\b", " off "),
    (r"\b(?:isn'?t|aren'?t)\b", "not"),
    (r"\b(raise|lift)(.*) up\b", r"\1\2"),
    (r"\b(lower)(.*) down\b", r"\1\2"),
    (rf"\b(?:{_SMALL})\b", "@small"),
    (rf"\b(?:{_LARGE})\b", "@large"),
)
SIZES = {"@small": 0.5, "@large": 2.0}
