"""Every setting, declared once. The ROS parameters, the checks and docs/settings.md follow."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic.fields import FieldInfo

from ragu_core.errors import InputError, unknown
from ragu_core.schema import Record, checked, parse_yaml
from ragu_core.settings.control import ControlSettings as ControlSettings
from ragu_core.settings.declaring import setting
from ragu_core.settings.driver import DriverSettings as DriverSettings
from ragu_core.settings.feedback import FeedbackSettings as FeedbackSettings
from ragu_core.settings.guidance import GuidanceSettings as GuidanceSettings
from ragu_core.settings.guidance import RetrievalSettings as RetrievalSettings
from ragu_core.settings.perception import PerceptionSettings as PerceptionSettings
from ragu_core.settings.policy import PolicySettings as PolicySettings
from ragu_core.settings.renamed import under_present_names
from ragu_core.settings.sim import SimSettings as SimSettings
from ragu_core.tasks.text import task_text

_LISTS = ("only", "control.workspace_m", "perception.cameras", "retrieval.pool")
_MAPS = ("policy.cameras",)
"""These take a YAML list or map. Each is kept as its one line, `a,b` or `key=a,key=b`, which is
what `--set`, a ROS parameter and a bag hold."""


class ConsoleSettings(Record):
    """The operator's console."""

    enabled: bool = setting(False, "Serve the console, and publish markers for RViz.")
    port: int = setting(8080, "Its port on 127.0.0.1; the next free one if taken.", 1024, 64000)


class Settings(Record):
    """All the settings of a run."""

    robot: str = setting("franka", "A name in config/robots, or the path of a robot's YAML file.")
    task: str = setting("", "What to do: words, a list of steps, or a YAML file of steps.")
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
        values = self.model_dump()
        try:
            for name, value in _by_name(changes, self.flat()).items():
                section, _, key = name.rpartition(".")
                (values[section] if section else values)[key] = _on_one_line(name, value)
        except InputError as error:
            raise InputError(f"{origin}: {error}" if origin else str(error)) from None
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


def _flatten(values: Mapping[str, Any], section: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        name = f"{section}{key}"
        if isinstance(value, Mapping) and name not in ("task", *_LISTS, *_MAPS):
            yield from _flatten(value, f"{name}.")
        else:
            yield name, value


def _by_name(changes: Mapping[str, Any], present: Mapping[str, Any]) -> dict[str, Any]:
    """The changes under their dotted names, each of which is a setting and is given once."""
    entries: dict[str, dict[str, Any]] = {}
    given = []
    for name, value in under_present_names(_flatten(changes)):
        # A ROS parameter file turns a map into one dotted name an entry.
        if owner := next((each for each in _MAPS if name.startswith(f"{each}.")), None):
            entries.setdefault(owner, {})[name.removeprefix(f"{owner}.")] = value
        else:
            given.append((name, value))
    named: dict[str, Any] = {}
    for name, value in (*given, *entries.items()):
        if name not in present:
            if value is None and name in Settings.model_fields:
                continue  # a section whose lines are all commented out
            # A misspelt section, or a bare key, is still matched against the full names.
            raise unknown("setting", name, present)
        if name in named:
            raise InputError(f"{name} is set twice")
        if isinstance(value, bool) and not isinstance(present[name], bool):
            raise InputError(f"{name} cannot be {str(value).lower()}")
        named[name] = value
    return named


def _on_one_line(name: str, value: Any) -> Any:
    if name == "task" and isinstance(value, str | list | dict):
        return task_text(value)
    if name not in (*_LISTS, *_MAPS):
        return value
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        value = parse_yaml(value, name)
    if isinstance(value, Mapping):
        if name not in _MAPS:
            raise InputError(f"{name} takes a list, such as [a, b], and not a map")
        return ",".join(f"{_item(name, key)}={_item(name, each)}" for key, each in value.items())
    return _item(name, value) if isinstance(value, Sequence) else value


def _item(name: str, value: Any) -> str:
    """Lists within lists are run together, as the two corners of a box are."""
    if isinstance(value, str) or type(value) in (int, float):
        return str(value)
    if isinstance(value, Sequence):
        separator = ";" if name == "retrieval.pool" else ","  # a pool's own name may hold commas
        return separator.join(_item(name, each) for each in value)
    found = "an empty entry" if value is None else repr(value)[:60]
    raise InputError(f"{name} holds {found}; expected a name or a number")
