"""The skills. Every file here defines one, as `SKILL`, and is found without being listed."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from ragu_core.errors import unknown

if TYPE_CHECKING:
    from ragu_core.demos.categories import Category
    from ragu_core.tasks.skill import Skill


@cache
def skills() -> dict[str, "Skill"]:
    """By name."""
    files = (import_module(f"{__name__}.{file.name}") for file in pkgutil.iter_modules(__path__))
    return {file.SKILL.name: file.SKILL for file in files}


def skill_named(name: str) -> "Skill":
    if name not in skills():
        raise unknown("skill", name, skills())
    return skills()[name]


def categories() -> dict[str, "Category"]:
    """The demos of each skill that follows any."""
    return {name: skill.demos for name, skill in skills().items() if skill.demos}


def category_named(name: str) -> "Category":
    if name not in categories():
        raise unknown("category", name, categories())
    return categories()[name]
