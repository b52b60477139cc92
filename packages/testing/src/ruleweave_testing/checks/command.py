"""Checks for a `command`: a click command."""

import click
import pytest
from click.testing import CliRunner

from ruleweave_testing.assertions import require
from ruleweave_testing.heavy_imports import heavy_import
from ruleweave_testing.subject import Subject


def is_click_command(subject: Subject) -> None:
    """The target is a click command. Decorate the function with `@click.command()`."""
    command = subject.component.load()
    require(isinstance(command, click.Command), f"the target is {command!r}.")


def has_help(subject: Subject) -> None:
    """`--help` works, and says what the command does. Give the function a docstring."""
    command = subject.component.load()
    result = CliRunner().invoke(command, ["--help"], catch_exceptions=False)
    require(result.exit_code == 0, f"--help exits with {result.exit_code}: {result.output}")
    require(command.help, "its help has no description.")


def light_import(subject: Subject) -> None:
    """Help and usage errors do not wait for Keras. Import it inside the command's function."""
    if not isinstance(target := subject.component.target, str):
        pytest.skip("its target is no import string")
    found = heavy_import(target)
    require(found is None, f"{target} imports {found}")


CHECKS = (is_click_command, has_help, light_import)
