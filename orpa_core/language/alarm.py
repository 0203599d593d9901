"""Recognising a cry of alarm. Control runs this on every message, so it has to be quick.

A needless stop costs a `resume`, and a missed one may cost much more, so doubt means stop.
"""

import re
import string

_ANYWHERE = (
    r"stop|\bs+[ .-]?t+[ .-]?o+[ .-]?p",
    r"\b(?:halt|freeze|abort|emergency|danger|mayday|brakes?|cease)",
    r"\b(?:w+h+o+a+h*|w+o+a+h+|ouch|ow+|yikes|a{2,}r*g*h*|ar+gh+|shit|fuck\w*)\b",
    r"\b(?:watch|look) out\b|\bheads up\b|\b(?:oh no+|uh[ -]?oh|oh (?:my )?god)\b",
    r"\b(?:don'?t|do not)(?: you)? (?:move|dare|touch|do (?:that|it))\b",
    r"\b(?:kill|cut|shut|turn|switch) (?:it|that|the (?:power|robot|arm)) off\b|\bshut ?down\b",
    r"\b(?:gonna|going to|about to|will) (?:hit|crash|collide|break|fall)\b",
    r"\b(?:no+\W*){3,}|\bno{3,}\b",
)
# These have other meanings in a longer sentence, as in "no, go left" and "not high enough".
_ALONE = r"no+|nono|help(?: me)?|(?:that'?s )?enough|(?:be )?careful|quit|kill(?: it)?|don'?t|ah+"
_ALARM = re.compile("|".join(_ANYWHERE))
_CRY = re.compile(rf"\W*(?:(?:hey|please)\W+)*(?:(?:{_ALONE})\b\W*){{1,8}}(?:please\W*)?")
_WORD = re.compile(r"[a-z]+")
_OTHER_WORDS = {"top", "atop", "step", "shop", "stow", "half", "hat", "salt", "about", "breeze"}


def _slips(word: str) -> set[str]:
    """Every spelling with one letter left out, added, wrong, or swapped with the next."""
    slips = set()
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        slips.add(before + after[1:])
        slips.add(before + after[1:2] + after[:1] + after[2:])
        for letter in string.ascii_lowercase:
            slips |= {before + letter + after, before + letter + after[1:]}
    return slips


_MISTYPED = set().union(*map(_slips, ("stop", "halt", "freeze", "abort"))) - _OTHER_WORDS


def is_alarm(text: str) -> bool:
    """`text` is in lower case, with plain apostrophes."""
    mistyped = not _MISTYPED.isdisjoint(_WORD.findall(text))
    return mistyped or bool(_ALARM.search(text) or _CRY.fullmatch(text))
