"""How a setting is declared."""

from typing import Any

from pydantic import Field


def setting(default: Any, help: str, low: float | None = None, high: float | None = None) -> Any:
    return Field(default, description=help, ge=low, le=high)


def listed(text: str, separator: str = ",") -> list[str]:
    return [item.strip() for item in text.split(separator) if item.strip()]
