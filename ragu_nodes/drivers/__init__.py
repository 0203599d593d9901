"""Drivers: the only nodes that know what is being moved."""
