import pytest

import ruleweave_testing
from ruleweave import UserError
from ruleweave.logic import Boolean
from ruleweave.plugins import Component, Plugin, installed
from ruleweave_testing import ConformanceError, checks_for, parametrize_with_checks

CRISP = Component("semantics", "crisp", "Classical logic.", Boolean)


def test_the_public_names():
    names = {"Check", "ConformanceError", "checks_for", "parametrize_with_checks"}
    assert set(ruleweave_testing.__all__) == names


@pytest.mark.parametrize(
    "name", ["ruleweave-testing", "testing", "new-plugin", "command/new-plugin"]
)
def test_a_component_is_found_by_any_of_its_names(name):
    assert "new-plugin-has_help" in map(repr, checks_for(name))


def test_each_choice_of_options_gets_every_check():
    choices = [{"nodes": {"a": "a.csv"}}, {"nodes": {"b": "b.csv"}}]
    checks = checks_for("tables", options={"tables": choices})
    assert [check.subject.settings for check in checks if check.name == "unique_ids"] == choices


def test_options_that_are_needed_are_asked_for():
    (check,) = [check for check in checks_for("tables") if check.name == "gives_a_graph"]
    with pytest.raises(ConformanceError, match=r"Pass them as `options=\{'tables'"):
        check()


def test_an_expected_failure_is_strict_and_gives_its_reason():
    marked = parametrize_with_checks(CRISP, expected_failures={"crisp": {"monotony": "Why."}})
    ((name, mark),) = [(case.id, mark) for case in marked.args[1] for mark in case.marks]
    assert (name, mark.name) == ("crisp-monotony", "xfail")
    assert (mark.kwargs["reason"], mark.kwargs["strict"]) == ("Why.", True)


@pytest.mark.parametrize(
    ("sources", "keywords", "message"),
    [
        ([], {}, "name a plugin"),
        (["ruleweave-tseting"], {}, "Did you mean 'ruleweave-testing'"),
        ([Boolean], {}, "expected a name or a Component"),
        ([CRISP], {"options": {"crips": {}}}, "Did you mean 'crisp'"),
        ([CRISP], {"expected_failures": {"crips": {}}}, "Did you mean 'crisp'"),
        ([CRISP], {"expected_failures": {"crisp": {"monotone": "?"}}}, "Did you mean 'monotony'"),
    ],
)
def test_a_mistake_is_never_an_empty_list_of_cases(sources, keywords, message):
    with pytest.raises(UserError, match=message):
        parametrize_with_checks(*sources, **keywords)


def test_a_broken_plugin_is_an_error_with_its_reason(monkeypatch):
    broken = Plugin("mine", "ruleweave-mine", "1", "broken", reason="it has a typo.")
    monkeypatch.setattr(installed(), "plugins", [broken])
    with pytest.raises(UserError, match="ruleweave-mine is broken: it has a typo"):
        checks_for("mine")
