"""How the parts are wired together, with no ROS and no simulator."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ragu_runtime.runtime import Runtime

__all__ = ["Runtime"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the control node can take its unit without the rest."""
    if name != "Runtime":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ragu_runtime.runtime import Runtime

    return Runtime
