"""Running work on a Ray cluster, whose machines all have ragu and the files that a run names."""

import logging
import os
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any, TypeVar
from unittest.mock import patch

from ragu_core.errors import InputError, RaguError, one_line

T = TypeVar("T")


def on_ray(
    work: Callable[[Any], T],
    items: Sequence[Any],
    address: str,
    jobs: int | None,
    environment: Mapping[str, str],
) -> Generator[T, None, None]:
    """Each item's result, in order, from `jobs` actors, or one for each of the cluster's cores."""
    ray = _connect(address, jobs)

    @ray.remote(num_cpus=1, max_restarts=2, max_task_retries=2)
    class Worker:
        def __init__(self) -> None:
            os.environ.update(environment)

        def run(self, item: Any) -> T:
            return work(item)

    try:
        cpus = max(int(ray.cluster_resources().get("CPU", 0)), 1)
        count = min(jobs or cpus, cpus, len(items))
        actors = [Worker.remote() for _ in range(count)]  # type: ignore[attr-defined]
        yield from ray.util.ActorPool(actors).map(lambda actor, item: actor.run.remote(item), items)
    except ray.exceptions.RayError as error:
        if isinstance(cause := getattr(error, "cause", None), RaguError):
            raise cause from None
        raise RaguError(f"Ray failed: {one_line(cause or error)}") from error
    finally:
        ray.shutdown()


def _connect(address: str, jobs: int | None) -> Any:
    # Ray reads both as it is imported. The second, despite its name, binds it to loopback.
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    try:
        import ray
    except ImportError as error:
        raise InputError("--ray needs Ray: pip install 'ragu[ray]'") from error
    try:
        if address == "local":
            # Even with usage statistics off, Ray's API server asks the cloud providers' metadata
            # addresses where it is running. We have no use for it, and no option turns it off.
            with patch("ray._private.node.Node.start_api_server"):
                ray.init(
                    "local", num_cpus=jobs, include_dashboard=False, logging_level=logging.ERROR
                )
        else:
            ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot use Ray at {address[:100]!r}: {one_line(error)}") from error
    return ray
