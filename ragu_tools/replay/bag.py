"""A bag, with the settings and steps that ragu recorded in it."""

import json
from dataclasses import dataclass
from pathlib import Path

from ragu_core.bag import BagReader
from ragu_core.errors import InputError, reading
from ragu_core.settings import Settings
from ragu_nodes import topics
from ragu_nodes.run_record import FORMAT_VERSION, recorded_settings
from ragu_tools.replay.steps import Step


@dataclass(frozen=True)
class RecordedRun:
    """A bag's settings, fingerprints and steps."""

    settings: Settings
    fingerprints: dict[str, str]
    steps: list[Step]


class Bag(BagReader):
    """A bag that can also say how ragu's nodes ran, if they recorded it."""

    def run(self) -> RecordedRun | None:
        """None for a bag that was not recorded from ragu's nodes."""
        run, steps = None, []
        for topic, _, data in self.serialized((topics.RUN.name, topics.STEPS.name)):
            if topic == topics.STEPS.name:
                steps.append(Step.of(self.decoded(topic, data)))
            elif not run:
                run = self.decoded(topic, data)
        if not (run and steps):
            return None
        if run.format_version > FORMAT_VERSION:
            raise InputError(f"{self.path} is in format {run.format_version}, from a newer ragu")
        with reading(self.path):
            settings = recorded_settings(run, str(self.path))
            return RecordedRun(settings, json.loads(run.weights), steps)


def open_bag(path: Path) -> Bag:
    """For a `with` block. `path` is a bag's folder, or a single .mcap or .db3 file."""
    return Bag(path)
