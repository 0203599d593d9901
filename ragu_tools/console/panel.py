"""The page's controls and read-outs. Whatever text it is given, it shows as text."""

import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import escape
from typing import Any

from ragu_core.arrays import Pixels
from ragu_tools.console.picture import LEGEND

# Each key's words are the move to make, as the operator sees it.
_KEYS = {
    "arrowleft": "move left",
    "arrowright": "move right",
    "arrowup": "move away",
    "arrowdown": "move closer",
    "pageup": "move up",
    "pagedown": "move down",
}
_KEY_STEP, _KEY_REPEAT_S = "5 mm", 0.2
_ANSWERS_SHOWN = 3
# viser also turns the view with the arrows, after which its left is no longer the operator's.
# It listens for that on the document, one step after it has seen our hotkeys.
_STYLE = """<style onload="document.documentElement.onkeydown =
  event => { if (event.key.startsWith('Arrow')) event.stopPropagation() }">
button:has(.icon-tabler-hand-stop) {height: 4.5em !important; font-size: 1.3em !important}
.ragu {padding: 0 0.8em 0.5em; font-size: 0.8em; overflow-wrap: anywhere}
.ragu .bad {color: #c92a2a} .ragu .said {color: #666}
</style>"""


class Panel:
    """`call` takes a service's verb and the task box's text. All three callbacks run on the
    server's threads, so that a stop never waits behind a redraw."""

    task: Any

    def __init__(
        self,
        gui: Any,
        task: str,
        arms: Sequence[str],
        verbs: Sequence[Sequence[str]],
        *,
        call: Callable[[str, str], None],
        say: Callable[[str], None],
        set_task: Callable[[str], None],
    ) -> None:
        self._gui, self._say, self._pressed_at = gui, say, 0.0
        self._answers: deque[str] = deque(maxlen=_ANSWERS_SHOWN)
        self._images: dict[str, Any] = {}
        gui.configure_theme(control_width="large", show_logo=False, show_share_button=False)
        gui.add_html(_STYLE)
        gui.add_button("STOP", color="red", icon="hand-stop").on_click(lambda _: call("stop", ""))
        gui.add_command("Stop", hotkey="escape").on_trigger(lambda _: call("stop", ""))
        self._state = gui.add_html("")
        for row in verbs:
            gui.add_button_group("", row).on_click(
                lambda event: call(event.target.value, self.task.value)
            )
        with gui.add_form(None) as form:
            self.task = gui.add_text("Task", task, hint="Enter sets it")
        form.on_submit(lambda _: set_task(self.task.value))
        with gui.add_form(None) as form:
            self._words = gui.add_text("Feedback", "", hint='Such as "too left"; Enter sends it')
        form.on_submit(self._send_words)
        self._understood = gui.add_html("")
        gui.add_button_group("", ["undo", "reset", "keep"]).on_click(lambda e: say(e.target.value))
        self._arm = gui.add_dropdown(
            "Keys move", [f"{arm} arm" for arm in arms], visible=len(arms) > 1
        )
        for key, words in _KEYS.items():
            gui.add_command(f"{words} {_KEY_STEP}", hotkey=key).on_trigger(
                partial(self._on_key, words)
            )
        keys = " ".join(
            f'<span style="color: rgb{rgb}">&#9632;</span>&nbsp;{name}'
            for name, rgb in LEGEND.items()
        )
        gui.add_html(_block(f"Arrow keys and PgUp/PgDn nudge by {_KEY_STEP}. Esc stops.", keys))
        self._health = gui.add_html("")
        self._cameras = gui.add_panel().add_tab("Cameras")

    def show_state(self, state: str, is_bad: bool) -> None:
        self._state.content = _block(f"<b>{_text(state, is_bad)}</b>")

    def show_answer(self, said: str, meaning: str, is_bad: bool) -> None:
        self._answers.appendleft(
            f'<span class="said">{escape(said)}</span> &rarr; {_text(meaning, is_bad)}'
        )
        self._understood.content = _block(*self._answers)

    def show_health(self, nodes: Mapping[str, tuple[str, bool]]) -> None:
        self._health.content = _block(
            *(_text(f"{name}: {s}", bad) for name, (s, bad) in nodes.items())
        )

    def show_image(self, camera: str, pixels: Pixels) -> None:
        if camera in self._images:
            self._images[camera].image = pixels
            return
        with self._cameras:
            self._images[camera] = self._gui.add_image(pixels, label=camera, format="jpeg")

    def _send_words(self, _: Any) -> None:
        words, self._words.value = self._words.value, ""
        if words.strip():
            self._say(words)

    def _on_key(self, words: str, _: Any) -> None:
        """A key that is held down must not race to the cap."""
        if time.monotonic() - self._pressed_at > _KEY_REPEAT_S:
            self._pressed_at = time.monotonic()
            self._say(f"{self._arm.value if self._arm.visible else ''} {words} {_KEY_STEP}".strip())


def _text(text: str, is_bad: bool) -> str:
    return f'<span class="{"bad" if is_bad else ""}">{escape(text)}</span>'


def _block(*lines: str) -> str:
    return f'<div class="ragu">{"<br>".join(lines)}</div>'
