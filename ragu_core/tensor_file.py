"""ragu's stored files: safetensors arrays with one versioned JSON header. Data only, no code."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ragu_core.errors import InputError, one_line, refuse_lfs_pointer
from ragu_core.files import replacing
from ragu_core.schema import R, checked


@dataclass(frozen=True)
class TensorFormat(Generic[R]):
    """Reads and writes one kind of file, and checks its kind and version."""

    kind: str
    version: int
    header: type[R]
    oldest: int | None = None
    """The earliest version that still opens, since later ones only added keys with defaults."""

    def write(self, path: Path, header: R, arrays: Mapping[str, NDArray[Any]]) -> None:
        entry = {"kind": self.kind, "version": self.version, "header": header.model_dump()}
        dense = {name: np.require(array, requirements="C") for name, array in arrays.items()}
        with replacing(path) as scratch:
            scratch.write_bytes(save(dense, {"ragu": json.dumps(entry)}))

    def read(self, path: Path) -> tuple[R, dict[str, NDArray[Any]]]:
        if not path.is_file():
            raise InputError(f"no {self.kind} file at {path}")
        refuse_lfs_pointer(path)
        try:
            with safe_open(path, "numpy") as file:
                entry = json.loads((file.metadata() or {})["ragu"])
                kind, version, header = entry["kind"], entry["version"], entry["header"]
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except KeyError:
            raise self.damaged(path, "it has no ragu header") from None
        except (SafetensorError, OSError, ValueError, TypeError) as error:
            raise self.damaged(path, one_line(error)) from error
        if kind != self.kind:
            raise InputError(f"{path} is a {kind} file; expected a {self.kind} file")
        if version not in range(self.oldest or self.version, self.version + 1):
            raise InputError(
                f"{path} is {kind} format version {version}, and this ragu reads version "
                f"{self.version}; upgrade ragu"
            )
        for name, array in arrays.items():
            if not np.isfinite(array).all():
                raise self.damaged(path, f"{name} is not finite")
        return checked(self.header, header, f"{path} is damaged"), arrays

    def damaged(self, path: Path, cause: str) -> InputError:
        return InputError(f"{path} is damaged or is not a {self.kind} file: {cause}")
