"""Reading users' YAML into checked, frozen records, with one-line errors."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ragu_core.errors import InputError, one_line, refuse_lfs_pointer, unknown

MAX_YAML_BYTES = 100_000
_INTEGER, _DATE = "tag:yaml.org,2002:int", "tag:yaml.org,2002:timestamp"
RosName = Annotated[str, Field(pattern=r"^(/[A-Za-z_][A-Za-z0-9_]*)+$")]


class Record(BaseModel):
    """Frozen, finite and with no unknown keys."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        for key, value in data.items() if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise unknown("key", str(key), cls.model_fields)
            if isinstance(value, bool) and cls.model_fields[key].annotation in (int, float):
                raise InputError(f"{key} must be a number, not a yes or no")
        return data


R = TypeVar("R", bound=Record)


def checked(record: type[R], data: object, origin: str) -> R:
    """`data` as a `record`. `origin` opens the error message."""
    try:
        return record.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] == "string_type" and (text := _as_text(first["input"])):
            cause = f'it must be text; write it in quotes, as "{text[:100]}"'
        elif first["input"] is None:
            cause = "it has no value; give it one, or remove the line"
        elif isinstance(first["input"], str | int | float):
            cause += f", got {str(first['input'])[:60]!r}"
        where = ".".join(str(part) for part in first["loc"])
        raise InputError(": ".join(filter(None, (origin, where, cause)))) from None


def _as_text(value: object) -> str:
    """A number or a list as a setting spells it, and nothing for any other value."""
    if isinstance(value, list):
        return ",".join(item if isinstance(item, str) else _as_text(item) for item in value)
    return str(value) if type(value) in (int, float) else ""


class _Loader(yaml.SafeLoader):
    """YAML as people mean it: 045 is 45 and not octal, and 12:30 and 2027-01-04 are text.

    It refuses a repeated key, whose first value YAML would drop silently, and aliases, with which
    a small file can unfold without bound.
    """

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        tag = super().resolve(kind, value, implicit)
        if kind is not yaml.ScalarNode or not implicit[0]:
            return tag
        if re.fullmatch(r"[-+]?[0-9]+", value):
            return _INTEGER
        if tag == _INTEGER or ":" in value:
            return self.DEFAULT_SCALAR_TAG
        return tag

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        keys = [key.value for key, _ in node.value]
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(keys):
            repeated = max(keys, key=keys.count)
            raise yaml.YAMLError(f"the key {repeated!r} appears twice")
        return mapping

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("aliases (*name) are not supported; write the value out")
        return super().compose_node(parent, index)


def _date_as_text(loader: _Loader, node: yaml.ScalarNode) -> str:
    try:
        loader.construct_yaml_timestamp(node)
    except (ValueError, AttributeError):
        raise yaml.YAMLError(f"{node.value} is no date; correct it, or put it in quotes") from None
    return str(node.value)


_Loader.add_constructor(_INTEGER, lambda _, node: int(node.value))
_Loader.add_constructor(_DATE, _date_as_text)


def parse_yaml(text: str | bytes, origin: object) -> Any:
    """Whatever the text holds. `origin` names it in an error."""
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"cannot read {origin} as YAML: {one_line(error)}") from error


def read_any_yaml(path: Path) -> Any:
    """Whatever a YAML file holds."""
    refuse_lfs_pointer(path)
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise InputError(
                f"cannot read {path} as YAML: it is larger than {MAX_YAML_BYTES} bytes"
            )
        return parse_yaml(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file; an empty file is an empty mapping."""
    data = read_any_yaml(path)
    if not isinstance(data, dict | None):
        raise InputError(f"{path} holds a {type(data).__name__}; expected `key: value` lines")
    return data or {}
