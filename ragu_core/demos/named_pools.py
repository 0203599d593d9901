"""Opening a pool by what users call it: a file, or `metaworld:TASK,...`."""

import hashlib
from pathlib import Path

from ragu_core.demos.formats.metaworld import (
    METAWORLD,
    metaworld_category,
    metaworld_recordings,
    task_names,
)
from ragu_core.demos.pool import DEFAULT_DEMOS, Pool, build_pool
from ragu_core.errors import InputError, not_installed
from ragu_core.files import cache_folder, shipped
from ragu_core.settings import RetrievalSettings


def pool_for(settings: RetrievalSettings) -> Pool:
    """The pool that the settings name, or the part of it that they draw."""
    pool = open_pool(settings.pool)
    return pool.drawn(settings.pool_size, settings.pool_draw) if settings.pool_size else pool


def open_pool(name: str) -> Pool:
    """The default Meta-World pools ship as files. Any other is simulated once, and cached."""
    if not name.startswith(METAWORLD):
        return Pool.load(Path(name).expanduser())
    tasks = name.removeprefix(METAWORLD)
    stem = "+".join(task.removesuffix("-v3") for task in task_names(tasks))
    if (file := shipped("config", "pools") / f"{stem[:200]}.pool").is_file():
        return Pool.load(file)
    cached = cache_folder() / f"{hashlib.sha256(stem.encode()).hexdigest()[:16]}.pool"
    try:
        return Pool.load(cached)
    except InputError:
        pool = simulated_pool(tasks)
        pool.save(cached)
        return pool


def simulated_pool(tasks: str, demos: int = DEFAULT_DEMOS) -> Pool:
    """A pool made by running Meta-World's experts on the tasks `a,b,...`."""
    recordings = metaworld_recordings(tasks, episodes=2 * demos)
    try:
        return build_pool(recordings, metaworld_category(tasks), METAWORLD + tasks, demos)
    except ModuleNotFoundError as error:
        raise not_installed(error) from error


def remake_shipped_pools() -> None:
    """Simulate each pool of config/pools again."""
    for file in sorted(shipped("config", "pools").glob("*.pool")):
        simulated_pool(Pool.load(file).index.source.removeprefix(METAWORLD)).save(file)


if __name__ == "__main__":
    remake_shipped_pools()
