"""Checks for components of every kind."""

import pytest

from ruleweave_testing.assertions import require
from ruleweave_testing.heavy_imports import heavy_import
from ruleweave_testing.subject import Subject


def target_loads(subject: Subject) -> None:
    """The target imports. Write it as "module:attribute"."""
    subject.component.load()


def light_entry_point(subject: Subject) -> None:
    """The entry-point module does not import Keras, because every command would wait for it.

    Give the target as a "module:attribute" string, and keep the options, and the package's
    `__init__.py`, apart from the code that uses Keras.
    """
    if subject.entry_point is None:
        pytest.skip("it comes from no entry point")
    found = heavy_import(subject.entry_point)
    require(found is None, f"{subject.entry_point} imports {found}")


def options_round_trip(subject: Subject) -> None:
    """The options can be written into a run folder as plain values, and read back the same.

    Use numbers, text, paths, lists and nested options, and validators that accept their own output.
    """
    written = subject.options.model_dump(mode="json", by_alias=True)
    read = subject.component.options.model_validate(written).model_dump(mode="json", by_alias=True)
    require(read == written, f"{written} is read back as {read}.")


CHECKS = (target_loads, light_entry_point, options_round_trip)
