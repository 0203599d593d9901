"""Opening a pool by what users call it: a file, or `metaworld:TASK,...`."""

import hashlib
import subprocess
import sys
from pathlib import Path

from ragu_core.demos.pool import Pool
from ragu_core.errors import InputError
from ragu_core.files import cache_folder, shipped
from ragu_core.settings import RetrievalSettings

METAWORLD = "metaworld:"


def pool_for(settings: RetrievalSettings) -> Pool:
    """The pool that the settings name, or the part of it that they draw."""
    pool = open_pool(settings.pool)
    return pool.drawn(settings.pool_size, settings.pool_draw) if settings.pool_size else pool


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
