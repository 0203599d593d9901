"""The `ragu` command line: one module a command, listed in entry.py.

A command's `run` imports whatever is slow to load, so that its `--help` answers at once.
"""

from ragu_tools.cli.entry import main

__all__ = ["main"]
