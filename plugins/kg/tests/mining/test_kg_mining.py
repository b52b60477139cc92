import math
import signal
from dataclasses import replace
from itertools import combinations, product

import pytest

import ruleweave as rw
from ruleweave_kg import RulePredictor, measure, mine, read_facts, read_rules
from ruleweave_kg.mining import kernels, paths
from ruleweave_kg.mining.counting import Counter
from ruleweave_kg.mining.rule import Rule, Step


@pytest.fixture(scope="module")
def rules(tangle):
    return mine(tangle, time=None)


def test_a_rule_worked_by_hand(family):
    (rule,) = (each for each in mine(family, time=None) if each.head == Step("grandparent"))
    assert 1 - math.exp(-rule.weight) == pytest.approx(7 / (8 + 5), abs=1e-4)
    assert str(rule) == "[0.7732]: grandparent(X, Y) :- parent(X, A), parent(A, Y), X != Y."
    assert (rule.counts.support, rule.counts.confidence, rule.counts.pca_confidence) == (
        7,
        7 / 8,
        1,
    )


def test_counts_equal_brute_force(tangle, rules, derivations):
    assert {(len(r.body), r.value is None, r.end is None) for r in rules} >= {
        *((length, True, True) for length in (1, 2, 3)),
        (1, False, False),
    }
    for rule in rules:
        predicted = derivations(rule, tangle)
        own = [fact for fact in tangle if fact[1] == rule.head.relation]
        side = 2 * rule.head.inverse
        if rule.value is None:
            side = 2 * (len({f[0] for f in own}) < len({f[2] for f in own}))
        checkable = sum(fact[side] in {f[side] for f in own} for fact in predicted)
        assert rule.counts == (len(predicted.keys() & own), len(predicted), checkable, False)


def test_python_and_numba_give_the_same(tangle, monkeypatch):
    def results(walks):
        monkeypatch.setattr(kernels, "_WALKS", walks)
        model = RulePredictor(found := mine(tangle, time=None), tangle)
        reasons = model.explain(*next(iter(tangle)))
        return found, model.scores(range(10), range(10)).tolist(), reasons

    monkeypatch.setattr(kernels, "_SECONDS", math.inf)
    assert results(0) == results(math.inf)


def test_an_inequality_is_left_out_only_where_it_changes_nothing(tangle, rules, derivations):
    for rule in (each for each in rules if each.value is None):
        strict = replace(rule, apart=tuple(combinations(range(len(rule.body) + 1), 2)))
        assert derivations(rule, tangle) == derivations(strict, tangle)


def test_among_too_many_relations_every_inequality_is_written(tangle, rules, monkeypatch):
    monkeypatch.setattr(paths, "_MEETINGS", 0)
    strict = mine(tangle, time=None)
    assert [rule.counts for rule in strict] == [rule.counts for rule in rules]
    assert sum(len(rule.apart) for rule in strict) > sum(len(rule.apart) for rule in rules)


def test_counts_equal_the_audit_of_the_written_rules(tangle, rules):
    some = rules.rules[::6]
    audits = rw.logic.audit("\n".join(map(str, some)), tangle.graph())
    for rule, audit in zip(some, audits.values(), strict=True):
        ends = [rows for name, rows in audit.nodes.items() if name.spelling in "XY"]
        pairs = dict(zip(zip(*ends, strict=True), audit.holds, strict=True))
        assert (sum(pairs.values()), len(pairs)) == rule.counts[:2]


def test_each_fact_keeps_the_best_of_all_possible_rules(tangle, derivations):
    steps = [Step(*each) for each in product(tangle.relations, (False, True))]
    known, best, kept = {*tangle}, {}, {}
    for body in (body for length in (1, 2) for body in product(steps, repeat=length)):
        for head in (head for head in steps[::2] if (head,) != body):
            rule = Rule(head, body, apart=tuple(combinations(range(len(body) + 1), 2)))
            predicted = derivations(rule, tangle)
            right = known & predicted.keys()
            for fact in right if len(right) > 1 else ():
                best[fact] = max(best.get(fact, 0), len(right) / (len(predicted) + 5))
    for rule in reversed(mine(tangle, length=2, constants=False, time=None).rules):
        confidence = rule.counts.support / (rule.counts.predictions + 5)
        kept |= dict.fromkeys(known & derivations(rule, tangle).keys(), confidence)
    assert len(best) > 30
    assert kept == best


def test_no_rule_repeats_another_or_says_nothing(tangle, rules, derivations):
    paths = [frozenset(derivations(rule, tangle)) for rule in rules if rule.value is None]
    assert len({*paths}) == len(paths)
    assert not any((rule.head,) == rule.body and rule.end == rule.value for rule in rules)


def test_a_constant_rule_stays_only_if_no_general_one_is_as_good():
    born = [(f"p{n}", "born", f"land{n % 2}") for n in range(10)]
    facts = born + [(x, "citizen", y) for x, _, y in born]
    facts += [(f"p{n}", "speaks", "french") for n in range(0, 10, 2)]
    named = [str(rule).partition(": ")[2] for rule in mine(facts, length=1) if rule.value]
    assert 'speaks(X, "french") :- born(X, "land0").' in named
    assert not any(text.startswith(("born", "citizen")) for text in named)


def test_thresholds_order_and_seed(tangle, rules):
    few = mine(tangle, support=3, confidence=0.4, length=2, most=4, time=None)
    assert len(few) == 4
    assert all(r.counts.support >= 3 and r.counts.confidence >= 0.4 for r in few)
    assert [rule.weight for rule in rules] == sorted((r.weight for r in rules), reverse=True)
    assert mine([*tangle][::-1], time=None) == rules
    assert len(rules.notes) == 1


def test_measuring_read_rules_gives_the_mined_counts(tangle, rules):
    bare = read_rules("\n".join(str(replace(rule, weight=None)) for rule in rules))
    assert measure(bare, tangle).rules == rules.rules


def test_a_hub_is_sampled_and_the_rules_say_so():
    people = [f"p{n}" for n in range(3000)]
    facts = [(x, "lives", "here") for x in people]
    facts += [(x, "knows", y) for n, x in enumerate(people) for y in people[n + 1 : n + 5]]
    found = mine(facts, effort=0.02, constants=False, time=None)
    (rule,) = (r for r in found if [step.relation for step in r.body] == ["lives", "lives"])
    assert rule.counts.sampled
    assert rule.counts.predictions < 200_000
    assert rule.counts.confidence == pytest.approx(4 / 3000, rel=0.1)
    assert "counted in a sample" in str(found)
    assert found == mine(facts, effort=0.02, constants=False, time=None)


def test_ctrl_c_and_the_time_limit_give_what_was_found(tangle, rules, monkeypatch, request):
    late = mine(tangle, time=1e-9)
    count, usual = Counter.count, signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))

    def interrupted(self, path, *rest):
        if path[2] >= 0:
            signal.raise_signal(signal.SIGINT)
        return count(self, path, *rest)

    monkeypatch.setattr(Counter, "count", interrupted)
    for found, cause in ((mine(tangle, time=None), "Ctrl-C"), (late, "the time limit")):
        assert 0 < len(found) < len(rules)
        assert f"ended by {cause}" in str(found)
        assert found.interrupted == (cause == "Ctrl-C")
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_one_case_is_enough_only_for_a_rare_relation():
    facts = [("a", "wife", "b"), ("b", "husband", "a")]
    facts += [(f"x{n}", "wife", f"y{n}") for n in range(9)]
    assert [str(rule) for rule in mine(facts)] == ["[0.06899]: husband(X, Y) :- wife(Y, X)."]
    assert len(mine(facts, support=2)) == 0


def test_facts_with_no_pattern_give_no_rules():
    assert len(mine(read_facts([("a", "r", "b")]))) == 0
