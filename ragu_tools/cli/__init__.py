"""The `ragu` command line: one module a command."""

from ragu_tools.cli.entry import main

__all__ = ["main"]
