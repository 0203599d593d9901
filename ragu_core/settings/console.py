"""The operator's console."""

from ragu_core.schema import Record
from ragu_core.settings.declaring import setting


class ConsoleSettings(Record):
    enabled: bool = setting(False, "Serve the console, and publish markers for RViz.")
    port: int = setting(8080, "Its port on 127.0.0.1; the next free one if taken.", 1024, 64000)
