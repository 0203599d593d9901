"""The `safety` section of a robot's YAML file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from ragu_core.arrays import Floats
from ragu_core.errors import unknown
from ragu_core.schema import Record

_USUAL_RAMP_S = 0.005


class SafetyEntry(Record):
    """The `safety` section, as it is written."""

    max_jerk: PositiveFloat | dict[str, PositiveFloat] = Field(default_factory=dict)
    near_limit: dict[str, tuple[PositiveFloat, NonNegativeFloat]] = Field(default_factory=dict)
    workspace_m: tuple[tuple[float, float, float], tuple[float, float, float]] | None = None
    table_m: tuple[tuple[float, float], tuple[float, float]] | None = None

    @model_validator(mode="after")
    def _corners_in_order(self) -> "SafetyEntry":
        if any(box and not np.less(*box).all() for box in (self.workspace_m, self.table_m)):
            raise ValueError("give a box's lowest corner first, then its highest")
        return self


@dataclass(frozen=True)
class Safety:
    """A robot's limits beyond those of its URDF, in the joint vector's order."""

    max_jerk: Floats
    """(D,)."""
    near_limit: Floats
    """(2, D) k and c: at a distance x from its limit, a joint may near it at sqrt(k x) - c."""
    workspace_m: Floats
    """(2, 3) the lowest and highest corners of the box that the tools stay in."""
    table_m: Floats
    """(2, 2) the same for the table top, seen from above."""

    @classmethod
    def of(cls, entry: SafetyEntry, names: Sequence[str], max_acceleration: Floats) -> "Safety":
        jerks = entry.max_jerk
        if not isinstance(jerks, dict):
            jerks = dict.fromkeys(names, jerks)
        for name in (*jerks, *entry.near_limit):
            if name not in names:
                raise unknown("joint under safety:", name, names)
        usual = dict(zip(names, max_acceleration / _USUAL_RAMP_S, strict=True))
        everywhere = np.array([[-np.inf] * 3, [np.inf] * 3])
        return cls(
            np.array(list((usual | jerks).values())),
            np.transpose([entry.near_limit.get(name, (np.inf, 0.0)) for name in names]),
            np.array(entry.workspace_m or everywhere),
            np.array(entry.table_m or everywhere[:, :2]),
        )
