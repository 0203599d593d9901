"""Opening a pool by what users call it: a file, or `metaworld:TASK`, made once and cached."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from ragu_core.demos.pool import DEFAULT_DEMOS, Pool, build_pool
from ragu_core.demos.recording import Recording
from ragu_core.demos.sources import open_data_set
from ragu_core.errors import InputError
from ragu_core.files import cache_folder
from ragu_core.robot.description import Robot
from ragu_core.settings import RetrievalSettings
from ragu_sim.metaworld_demos import metaworld_category, metaworld_recordings

METAWORLD = "metaworld:"


def open_source(source: str, demos: int, robot: Robot | None = None) -> Iterable[Recording]:
    """The recordings of a data set's folder, or enough of Meta-World's to yield `demos`."""
    if source.startswith(METAWORLD):
        return metaworld_recordings(source.removeprefix(METAWORLD), episodes=2 * demos)
    return open_data_set(source, robot)


def pool_for(settings: RetrievalSettings) -> Pool:
    pool = open_pool(settings.pool)
    return pool.drawn(settings.pool_size, settings.pool_draw) if settings.pool_size else pool


def open_pool(name: str) -> Pool:
    if not name.startswith(METAWORLD):
        return Pool.load(Path(name).expanduser())
    cached = cache_folder() / f"{quote(name[:100], safe='')}.pool"
    try:
        return Pool.load(cached)
    except InputError:
        category = metaworld_category(name.removeprefix(METAWORLD))
        pool = build_pool(open_source(name, DEFAULT_DEMOS), category, name)
        pool.save(cached)
        return pool
