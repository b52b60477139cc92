"""The command line: a thin shell over the Python interface. Each command is a component."""

from ruleweave.cli.group import main

__all__ = ["main"]
