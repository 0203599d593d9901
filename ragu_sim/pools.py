"""The pools' former home."""

from ragu_core.demos.named_pools import open_pool, pool_for

__all__ = ["open_pool", "pool_for"]
