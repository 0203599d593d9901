"""Opening a pool by what users call it: a file, or `metaworld:TASK,...`."""

import hashlib
import subprocess
import sys
from pathlib import Path

from ragu_core.demos.pool import Pool
from ragu_core.errors import InputError
from ragu_core.files import cache_folder, shipped
from ragu_core.settings import RetrievalSettings
from ragu_core.tasks.skills import category_named

METAWORLD = "metaworld:"


class Pools:
    """The demos of each skill: a pool that the settings name, or else the one that ships."""

    def __init__(self, settings: RetrievalSettings) -> None:
        """Opens the named pools at once, so that a bad one is reported before anything moves."""
        self._settings = settings
        self._pools: dict[str, Pool] = {}
        for name in settings.pool_names():
            pool = open_pool(name)
            skill = category_named(pool.index.category).name
            if skill in self._pools:
                raise InputError(f"retrieval.pool names two {skill} pools; keep one")
            self._pools[skill] = self._drawn(pool)

    @property
    def skills(self) -> list[str]:
        """Those whose pools are open."""
        return list(self._pools)

    def of(self, skill: str) -> Pool:
        if skill not in self._pools:
            self._pools[skill] = self._drawn(open_pool(category_named(skill).shipped))
        return self._pools[skill]

    def _drawn(self, pool: Pool) -> Pool:
        size, seed = self._settings.pool_size, self._settings.pool_draw
        return pool.drawn(size, seed) if size else pool


def open_pool(name: str) -> Pool:
    """The default Meta-World pools ship as files. Any other is simulated once, and cached."""
    if not name.startswith(METAWORLD):
        return Pool.load(Path(name).expanduser())
    tasks = name.removeprefix(METAWORLD)
    stem = "+".join(task.strip().removesuffix("-v3") for task in tasks.split(","))
    if (file := shipped("config", "pools") / f"{stem[:200]}.pool").is_file():
        return Pool.load(file)
    cached = cache_folder() / f"{hashlib.sha256(stem.encode()).hexdigest()[:16]}.pool"
    try:
        return Pool.load(cached)
    except InputError:
        _simulate(tasks, cached)
        return Pool.load(cached)


def _simulate(tasks: str, file: Path) -> None:
    """In a process of its own, so that the caller never loads the simulator."""
    program = [sys.executable, "-m", "ragu_sim.metaworld_pools", tasks, str(file)]
    done = subprocess.run(program, capture_output=True, text=True, check=False)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or "the simulator was killed"
        raise InputError(f"cannot make the pool {METAWORLD}{tasks[:100]}: {cause}")
