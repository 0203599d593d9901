"""`ros2 ragu ...`: the same command line, through ros2cli's extension point."""

import argparse

from ros2cli.command import CommandExtension

from ragu_tools.cli.entry import add_commands, execute


class RaguCommand(CommandExtension):
    """Give feedback to, run and evaluate a ragu stack."""

    def add_arguments(self, parser: argparse.ArgumentParser, cli_name: str) -> None:
        add_commands(parser)

    def main(self, *, parser: argparse.ArgumentParser, args: argparse.Namespace) -> int:
        return execute(args)
