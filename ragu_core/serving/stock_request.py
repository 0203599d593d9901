"""A stock openpi client's request, in the policy's own action space."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.interface import Observation
from ragu_core.policies.openpi_format import from_openpi

SESSION_KEYS = ("reset", "feedback", "objects", "candidates", "played")
"""A request with any of these begins a session, which lasts as long as its connection."""

_OPENPI_IMAGES = {
    "external": ("exterior_image_1_left", "image"),
    "wrist": ("wrist_image_left", "wrist_image"),
}


def read_request(
    codec: ActionCodec, request: Mapping[str, Any], cameras: tuple[str, ...]
) -> Observation:
    """With the state as the policy takes it. An image may have its camera's name, or openpi's."""
    request = dict(request)
    for camera, names in _OPENPI_IMAGES.items():
        for name in names:
            if f"observation/{name}" in request:
                request.setdefault(f"observation/{camera}", request[f"observation/{name}"])
    seen = from_openpi(codec, request, cameras)
    # A tool's state may hold more than its pose. One of joints can be made again from them.
    if codec.space.state.is_tool:
        return replace(seen, state=np.asarray(request["observation/state"], float))
    return replace(seen, state=codec.state(seen))
