"""Pairing components with the checks of their kind, as pytest cases."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pytest

from ruleweave.errors import UserError, suggest
from ruleweave.plugins import Component
from ruleweave_testing.checks import checks_of_kind
from ruleweave_testing.subject import Subject, find_subjects

Settings = Mapping[str, Any]


class ConformanceError(AssertionError):
    """A component breaks the contract of its kind."""


@dataclass(frozen=True)
class Check:
    """One named check of one component. Calling it passes, skips or raises `ConformanceError`."""

    subject: Subject
    function: Callable[[Subject], None]

    @property
    def name(self) -> str:
        return self.function.__name__

    def __repr__(self) -> str:
        return f"{self.subject.component.name}-{self.name}"

    def __call__(self) -> None:
        __tracebackhide__ = True
        try:
            self.function(self.subject)
        except Exception as error:
            component, worded = self.subject.component, type(error) in (AssertionError, UserError)
            found = error if worded else f"it raised {type(error).__name__}: {error}"
            raise ConformanceError(
                f"the {component.kind} {component.name!r} fails {self.name}: {found}\n\n"
                f"{inspect.getdoc(self.function)}"
            ) from (error.__cause__ if worded else error)


def checks_for(
    *sources: str | Component, options: Mapping[str, Settings | Sequence[Settings]] | None = None
) -> list[Check]:
    """Return every check of some components. The arguments are `parametrize_with_checks`'s."""
    if not (subjects := [subject for source in sources for subject in find_subjects(source)]):
        raise UserError("name a plugin or a component to check.")
    options = options or {}
    _refuse_unknown("options", options, [subject.component.name for subject in subjects])
    checks = []
    for subject in subjects:
        given = options.get(subject.component.name) or {}
        for settings in [given] if isinstance(given, Mapping) else given:
            variant = replace(subject, settings=settings)
            checks += [Check(variant, each) for each in checks_of_kind(subject.component.kind)]
    return checks


def parametrize_with_checks(
    *sources: str | Component,
    options: Mapping[str, Settings | Sequence[Settings]] | None = None,
    expected_failures: Mapping[str, Mapping[str, str]] | None = None,
) -> pytest.MarkDecorator:
    """Run a test, which takes `check` and calls it, once for each check of each component.

    Args:
        sources: Each is an installed plugin's name, for all that it gives; a component's name,
            or `KIND/NAME`; or a `Component`.
        options: By component name, its settings as in YAML, or a list of them to check in turn.
        expected_failures: By component name, the reason for each check that it is known to fail.
            If such a check passes, the test fails.
    """
    checks, expected = checks_for(*sources, options=options), expected_failures or {}
    _refuse_unknown("expected_failures", expected, [c.subject.component.name for c in checks])
    for name, reasons in expected.items():
        own = [check.name for check in checks if check.subject.component.name == name]
        _refuse_unknown(f"expected_failures[{name!r}]", reasons, own)
    cases = []
    for check in checks:
        reason = expected.get(check.subject.component.name, {}).get(check.name)
        failing = pytest.mark.xfail(reason=reason or "", raises=ConformanceError, strict=True)
        cases.append(pytest.param(check, id=repr(check), marks=() if reason is None else failing))
    return pytest.mark.parametrize("check", cases)


def _refuse_unknown(argument: str, given: Iterable[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise UserError(f"{argument}: {name!r} is not being checked.{suggest(name, known)}")
