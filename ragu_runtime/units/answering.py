"""Counting each of an operator's messages once, for the two units that answer them."""

from collections.abc import Callable

from orpa_core.feedback import Feedback, Kind, refusal
from orpa_core.language.repeats import Repeats
from ragu_runtime.events import Reply, Words

_ANSWERS_KEPT = 256


class Answering:
    """A sender that missed its answer asks again, and gets the same one. A stop always counts."""

    def __init__(self, repeat_window_s: float) -> None:
        self._repeats = Repeats(repeat_window_s)
        self._answers: dict[str, Reply | None] = {}

    def answer(
        self, words: Words, heard: Feedback, now_ns: int, act: Callable[[], Feedback]
    ) -> Reply | None:
        """Call `act` unless the words have counted already. None if another unit answered them."""
        if heard.kind == Kind.STOP or self.is_new(words, now_ns):
            reply = Reply(act(), words)
            if words.id in self._answers:
                self._answers[words.id] = reply
            return reply
        if words.id:
            return self._answers[words.id]
        return Reply(refusal("it repeats the last message, which has already counted"), words)

    def is_new(self, words: Words, now_ns: int) -> bool:
        """Count the words, and say whether this is their first time."""
        if not words.id:
            return not self._repeats.is_repeat(words.text, now_ns)
        if words.id in self._answers:
            return False
        self._answers[words.id] = None
        if len(self._answers) > _ANSWERS_KEPT:
            del self._answers[next(iter(self._answers))]
        return True
