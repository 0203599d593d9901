"""Reading an operator's words."""

from orpa_core.language.understanding import MAX_CHARACTERS, understand, understand_urgent

__all__ = ["MAX_CHARACTERS", "understand", "understand_urgent"]
