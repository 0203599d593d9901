"""Which of our cameras gives each of a policy's images."""

import re

from ragu_core.errors import InputError
from ragu_core.settings import PolicySettings


def camera_names(
    settings: PolicySettings, keys: tuple[str, ...], optional: tuple[str, ...] = ()
) -> dict[str, str]:
    """Our camera for each of a policy's image keys. A key that is not mapped keeps its name, less
    any `observation.`, and one of the `optional` ones that is mapped to `none` is left out."""
    mapped = settings.camera_map()
    if stray := [key for key in mapped if key not in keys]:
        raise InputError(
            f"policy.cameras names {stray[0]!r}, but the policy's images are "
            f"{', '.join(keys) or 'none'}"
        )
    cameras = {
        key: mapped.get(key, key.removeprefix("observation."))
        for key in keys
        if mapped.get(key) != "none"
    }
    needed = [key for key in keys if key not in cameras and (key not in optional or not cameras)]
    if needed:
        raise InputError(f"policy.cameras leaves out {needed[0]}, which the policy needs")
    for key, camera in cameras.items():
        if not re.fullmatch(r"\w+", camera):
            raise InputError(
                f"no camera can be called {camera!r}; say which of yours gives that image, as "
                f"policy.cameras: {key}=CAMERA"
            )
    return cameras
