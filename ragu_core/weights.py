"""A network in a tensor file: weights at half precision, statistics at full."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import torch
from torch import nn

from ragu_core.errors import one_line
from ragu_core.schema import R
from ragu_core.tensor_file import TensorFormat

N = TypeVar("N", bound=nn.Module)


def write_weights(file_format: TensorFormat[R], path: Path, shape: R, network: nn.Module) -> None:
    weights = dict(network.named_parameters())
    arrays = {
        name: (value.half() if name in weights else value).cpu().numpy()
        for name, value in network.state_dict().items()
    }
    file_format.write(path, shape, arrays)


def read_weights(file_format: TensorFormat[R], path: Path, build: Callable[[R], N]) -> N:
    shape, arrays = file_format.read(path)
    network = build(shape)
    try:
        network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    except RuntimeError as error:
        raise file_format.damaged(path, one_line(error)) from error
    return network
