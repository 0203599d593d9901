"""Reading users' YAML into checked, frozen records, with one-line errors."""

from collections.abc import Hashable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ragu_core.errors import InputError, one_line, unknown

MAX_YAML_BYTES = 100_000
RosName = Annotated[str, Field(pattern=r"^(/[A-Za-z_][A-Za-z0-9_]*)+$")]


class Record(BaseModel):
    """Frozen, finite and with no unknown keys."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise unknown("key", str(key), cls.model_fields)
        return data


R = TypeVar("R", bound=Record)


def checked(record: type[R], data: object, origin: str) -> R:
    """`data` as a `record`. `origin` opens the error message."""
    try:
        return record.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        if isinstance(first["input"], str | int | float):
            cause += f", got {str(first['input'])[:60]!r}"
        where = ".".join(str(part) for part in first["loc"])
        raise InputError(": ".join(filter(None, (origin, where, cause)))) from None


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, whose first value YAML would drop silently, and aliases,
    with which a small file can unfold without bound."""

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


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file; an empty file is an empty mapping."""
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise yaml.YAMLError(f"it is larger than {MAX_YAML_BYTES} bytes")
        data = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"cannot read {path} as YAML: {one_line(error)}") from error
    if not isinstance(data, dict | None):
        raise InputError(f"{path} holds a {type(data).__name__}; expected `key: value` lines")
    return data or {}
