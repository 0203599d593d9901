"""Every setting, declared once. The ROS parameters, the checks and docs/settings.md follow."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic.fields import FieldInfo

from ragu_core.errors import InputError, unknown
from ragu_core.schema import Record, checked
from ragu_core.settings.console import ConsoleSettings as ConsoleSettings
from ragu_core.settings.control import ControlSettings as ControlSettings
from ragu_core.settings.declaring import setting
from ragu_core.settings.driver import DriverSettings as DriverSettings
from ragu_core.settings.feedback import FeedbackSettings as FeedbackSettings
from ragu_core.settings.guidance import GuidanceSettings as GuidanceSettings
from ragu_core.settings.guidance import RetrievalSettings as RetrievalSettings
from ragu_core.settings.perception import PerceptionSettings as PerceptionSettings
from ragu_core.settings.policy import PolicySettings as PolicySettings
from ragu_core.settings.sim import SimSettings as SimSettings


class Settings(Record):
    robot: str = setting("franka", "A name in config/robots, or the path of a robot's YAML file.")
    task: str = setting("", "What to do, in words.")
    rig: str = setting("", "A YAML file of real cameras to run beside the driver.")
    hardware: bool = setting(False, "Drive a real arm, once it is enabled, and not the simulator.")
    use_sim_time: bool = setting(False, "Run no driver, and follow a bag played with a clock.")
    only: str = setting("", "Start only these nodes here, as `a,b,...`; the rest run elsewhere.")
    record: str = setting("", "Record the run as a bag in this new folder.")
    policy: PolicySettings = PolicySettings()
    perception: PerceptionSettings = PerceptionSettings()
    retrieval: RetrievalSettings = RetrievalSettings()
    guidance: GuidanceSettings = GuidanceSettings()
    feedback: FeedbackSettings = FeedbackSettings()
    control: ControlSettings = ControlSettings()
    driver: DriverSettings = DriverSettings()
    console: ConsoleSettings = ConsoleSettings()
    sim: SimSettings = SimSettings()

    def flat(self) -> dict[str, Any]:
        """Values by dotted name."""
        return dict(_flatten(self.model_dump()))

    def updated(self, changes: Mapping[str, Any], origin: str = "") -> "Settings":
        """A copy with `changes`, which may be nested or dotted. `origin` opens any error."""
        values, seen = self.model_dump(), set()
        names = self.flat()
        for name, value in _flatten(changes):
            if value is None and isinstance(values.get(name), dict):
                continue  # a section whose lines are all commented out
            problem = None
            if name not in names:
                # A misspelt section, or a bare key, is still matched against the full names.
                problem = str(unknown("setting", name, names))
            elif name in seen:
                problem = f"{name} is set twice"
            elif isinstance(value, bool) and not isinstance(names[name], bool):
                problem = f"{name} cannot be {str(value).lower()}"
            if problem:
                raise InputError(f"{origin}: {problem}" if origin else problem)
            seen.add(name)
            section, _, key = name.rpartition(".")
            (values[section] if section else values)[key] = value
        return checked(Settings, values, origin)


def declarations(record: type[Record] = Settings) -> Iterator[tuple[str, FieldInfo]]:
    """Each setting's dotted name, with its default, range and help."""
    for name, field in record.model_fields.items():
        if isinstance(field.default, Record):
            yield from (
                (f"{name}.{key}", inner) for key, inner in declarations(type(field.default))
            )
        else:
            yield name, field


def _flatten(values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from ((f"{name}.{key}", inner) for key, inner in _flatten(value))
        else:
            yield str(name), value
