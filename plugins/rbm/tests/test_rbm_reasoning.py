import math
from contextlib import suppress
from itertools import combinations, product

import numpy as np
import pytest

from ruleweave import Limits, UserError
from ruleweave.energy import enumerate_states
from ruleweave.logic import ask, infer
from ruleweave_rbm import Reasoner, Unmixed, compile_rbm
from ruleweave_rbm.inference.annealing import Population
from ruleweave_rbm.inference.gibbs import Gibbs
from ruleweave_rbm.inference.network import Network
from ruleweave_rbm.inference.peaks import missed_atoms

ENCODINGS = ("strict_dnf", "max_pool")
ANNEALING = {"exact": False, "proof": 0}


def joined(connective, count, name="a"):
    return f" {connective} ".join(f"{name}{n}" for n in range(count))


def check(reasoner, model, given, within):
    """Compare with core's enumeration of `model`, and return whether any state is possible."""
    try:
        exact = enumerate_states(model, given)
    except UserError:
        with pytest.raises(UserError, match="no world is possible"):
            reasoner.posterior(given)
        return False
    found = reasoner.posterior(given)
    assert found.marginals == pytest.approx(exact.marginals, abs=within)
    assert found.log_partition == pytest.approx(exact.log_partition, abs=6 * within)
    states = [[*each.values()] for each in (found.best, reasoner.best(given), exact.best)]
    energies = model.energy(np.array(states, np.int8))
    assert energies == pytest.approx([energies[2]] * 3)
    assert given.items() <= found.best.items()
    return True


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    ("effort", "seeds", "within"),
    [({}, 30, 1e-9), ({"exact": False}, 4, 0.03), (ANNEALING, 4, 0.03)],
)
def test_answers_are_those_of_the_rules(encoding, effort, seeds, within, random_theory):
    answered = 0
    for seed in range(seeds):
        question = ask(text := random_theory(seed, atoms=12, statements=10))
        given = dict.fromkeys(question.variables[: seed % 3], seed % 2)
        answered += check(Reasoner(compile_rbm(text, encoding), **effort), question, given, within)
    assert answered > seeds / 2


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(("exact", "within"), [(True, 1e-9), (False, 0.03)])
def test_the_free_energy_distribution_is_sampled_exactly(encoding, exact, within):
    text = "[5]: y <- a & b & ~c & d. [2]: hue = red -> a. hue = blue | hue = tan. [1]: y ^ e."
    reasoner = Reasoner(compile_rbm(text, encoding), "free_energy", exact=exact)
    assert check(reasoner, reasoner, {"b": 1}, within)


def test_the_free_energy_is_not_the_distribution_of_the_rules():
    rbm = compile_rbm("[2]: a.")
    assert Reasoner(rbm).marginals()["a"] == pytest.approx(1 / (1 + math.exp(-2)))
    assert Reasoner(rbm, "free_energy").marginals()["a"] == pytest.approx(1 / (1 + math.exp(-1)))


@pytest.mark.parametrize("distribution", ["rules", "free_energy"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_conditionals_are_ratios_of_energies(encoding, distribution, random_theory, all_states):
    reasoner = Reasoner(compile_rbm(random_theory(3, atoms=6, hard=0), encoding), distribution)
    states = all_states(size := len(reasoner.variables))
    for place, mask in enumerate(np.eye(size, dtype=np.int8)):
        gap = reasoner.energy(states | mask) - reasoner.energy(states & (1 - mask))
        np.testing.assert_allclose(reasoner.conditionals(states)[:, place], 1 / (1 + np.exp(gap)))


def test_the_conditional_of_a_group_is_categorical_and_keeps_hard_rules():
    reasoner = Reasoner(compile_rbm("[1]: c = r. [2]: c = g. [3]: c = b. x -> c != b."))
    found = reasoner.conditionals({"c = r": 1, "c = g": 0, "c = b": 0, "x": 1})
    assert found == pytest.approx([*np.exp([1, 2]) / np.exp([0, 1, 2]).sum(), 0, 0.5])


def test_a_sweep_reads_each_literal_once(random_theory):
    rbm = compile_rbm(random_theory(0, atoms=200, statements=300))
    blocks = Gibbs(Network.of(rbm, "rules")).blocks
    assert sum(len(block.readers) for block in blocks) == rbm.signs.nnz
    assert len(blocks) < 30


@pytest.mark.parametrize("effort", [{}, ANNEALING])
def test_xor_gives_each_variable_from_the_other_two(effort):
    reasoner = Reasoner(compile_rbm("z <-> (x ^ y)."), **effort)
    for (asked, *others), values in product(["xyz", "yzx", "zxy"], product((0, 1), repeat=2)):
        found = reasoner.posterior(dict(zip(others, values, strict=True)))
        assert found.marginals[asked] == found.best[asked] == sum(values) % 2


@pytest.mark.parametrize("effort", [{}, {"exact": False}])
def test_samples_follow_the_distribution_and_never_break_a_hard_rule(effort):
    rbm = compile_rbm("z <-> x ^ y. [1]: z. [2]: x -> w.")
    samples = Reasoner(rbm, **effort).sample(5000, {"w": 0})
    assert samples.shape == (5000, 4)
    assert np.isfinite(rbm.energy(samples)).all()
    expected = [*enumerate_states(rbm, {"w": 0}).marginals.values()]
    np.testing.assert_allclose(samples.mean(axis=0), expected, atol=0.03)


def one_hot(name, count):
    pairs = combinations(range(count), 2)
    return f"{joined('|', count, name)}. " + "".join(
        f"~({name}{i} & {name}{j}). " for i, j in pairs
    )


def test_exclusions_become_categoricals_so_that_forty_atoms_are_summed_exactly():
    text = "".join(one_hot(name, 10) for name in "abcd")
    text += "".join(
        f"[{n + 1}]: a{n} & b{n} -> c{n} | d{9 - n}. [1]: b{n} & d{n}." for n in range(9)
    )
    found = Reasoner(compile_rbm(text)).posterior()
    assert found.sampled == 0
    assert found.marginals == pytest.approx(infer(text).marginals)


def test_independent_parts_are_summed_on_their_own():
    found = Reasoner(compile_rbm(" ".join(f"[1]: a{n} & b{n}." for n in range(50)))).posterior()
    assert (found.sampled, found.optimal) == (0, True)
    assert found.log_partition == pytest.approx(50 * math.log(1 + 3 / math.e))


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"a{n} <-> a{n + 1}. " for n in range(9)) + "[1]: a0.",
        "".join(f"a{n} ^ a{n + 1} ^ b{n}. [0.5]: b{n}. " for n in range(5)),
        "".join(f"[1e6]: a{n} -> a{n + 1}. [0.2]: ~a{n}. " for n in range(9)),
    ],
    ids=["two distant worlds", "parities", "heavy and light"],
)
def test_theories_on_which_single_flips_get_stuck(text):
    found = Reasoner(compile_rbm(text), limits=Limits(states=256)).posterior()
    assert found.sampled == len(found.marginals)
    assert found.marginals == pytest.approx(infer(text).marginals, abs=0.03)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"[21]: {joined('&', 30)}.", "too few reached"),
        (f"y <-> {joined('&', 30)}. [40]: y.", "too few reached"),
        (f"({joined('&', 30)}) | ~({joined('|', 30)}).", "did not all meet the hard rules"),
        ("".join(f"[9]: a{n} <-> a{n + 1}. " for n in range(60)), "sets of them put 'a"),
    ],
    ids=["a narrow peak", "a defined peak", "no way in", "too few chains"],
)
def test_chains_that_have_not_mixed_give_no_answer(text, message):
    with pytest.raises(Unmixed, match=message):
        Reasoner(compile_rbm(text), rounds=1).marginals()


def conjunction(random, count):
    return " & ".join(f"{'~' * random.integers(2)}a{n}" for n in range(count))


WIDE = f"[0.1]: {joined('|', 30)}. "
DECOY = f"[19]: {joined('&', 30, '~a')} & {joined('&', 10, 'b')}. "
"""It holds the best state, and no mass."""
PATTERNS = [conjunction(np.random.default_rng(seed), 30) for seed in range(12)]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "text",
    [
        f"{WIDE}[12]: {joined('&', 13)}.",
        f"{WIDE}[14]: {joined('&', 15)}.",
        f"{DECOY}[16]: {conjunction(np.random.default_rng(0), 22)}.",
        f"{DECOY}y :- {conjunction(np.random.default_rng(0), 22)}. [16]: y.",
        DECOY + "".join(f"[30]: y -> {e}. " for e in PATTERNS[0].split("&")[:22]) + "[16]: y.",
        "".join(f"[17]: s & {each}. " for each in PATTERNS),
    ],
    ids=["half found", "hardly found", "second best", "defined", "implied", "many small"],
)
def test_narrow_peaks_are_weighed_or_refused(text, encoding):
    exact = infer(text).marginals
    assert max(abs(p - 0.5) for p in exact.values()) > 0.04
    with suppress(Unmixed):
        found = Reasoner(compile_rbm(text, encoding), rounds=2).marginals()
        assert found == pytest.approx(exact, abs=0.03)


def test_peaks_too_many_to_weigh_are_refused_only_if_together_they_matter(caplog):
    """Each holds e^w of 2^31 states' mass. At w = 13.5, they lift `s` from 0.5 to 0.56."""
    random = np.random.default_rng(0)
    text = "".join(f"[w]: s & {conjunction(random, 30)}. " for _ in range(400))
    with pytest.raises(Unmixed, match="too few reached some values of 's'"):
        Reasoner(compile_rbm(text.replace("w", "13.5")), proof=0).marginals()
    light = Reasoner(compile_rbm(text.replace("w", "9")), proof=0).marginals()
    assert light["s"] == pytest.approx(0.5, abs=0.01)
    assert "31 atoms were sampled, so their probabilities are not certain" in caplog.text


def test_a_peak_that_many_short_rules_make_together_is_found():
    random, planted = np.random.default_rng(0), np.arange(300) % 2
    triples = (random.choice(300, 3, replace=False) for _ in range(1800))
    text = "".join(
        f"[0.35]: {'~' * (1 - planted[each].sum() % 2)}({' ^ '.join(f'a{n}' for n in each)}). "
        for each in triples
    )
    rbm = compile_rbm(text)
    network, best = Network.of(rbm, "rules"), planted[[int(e[1:]) for e in rbm.variables]]
    population = Population(Gibbs(network), 4, 2, random)
    assert (rbm.energy(best), population.log_partition < -50) == (0, True)
    assert missed_atoms(population, best.astype(np.int8), 0.5).size


def test_a_peak_with_no_mass_is_no_obstacle_and_is_still_the_best():
    found = Reasoner(compile_rbm(f"[5]: {joined('&', 30)}.")).posterior()
    assert [*found.marginals.values()] == pytest.approx([0.5] * 30, abs=0.03)
    assert (found.optimal, {*found.best.values()}) == (True, {1})


def test_peaks_that_hold_scouts_but_little_mass_are_no_obstacle():
    found = Reasoner(compile_rbm("".join(f"[12]: {each}. " for each in PATTERNS))).marginals()
    assert [*found.values()] == pytest.approx([0.5] * 30, abs=0.03)


def test_a_fact_keeps_the_atoms_of_its_other_clauses():
    text = "h :- a. h :- b. h."
    assert Reasoner(compile_rbm(text)).marginals() == infer(text).marginals


def test_one_seed_gives_one_answer():
    rbm = compile_rbm("[1]: a -> b. [1]: b -> c.")
    first, again, other = (Reasoner(rbm, exact=False, seed=n).marginals() for n in (1, 1, 2))
    assert first == again != other


def test_contradictory_hard_rules_are_named_and_no_others():
    rbm = compile_rbm("one: a -> b.\nidle: c | d.\ntwo: b -> e.\n[3]: ~a.\nthree: ~e.")
    with pytest.raises(UserError) as error:
        Reasoner(rbm).best({"a": 1, "c": 1})
    named = [word in str(error.value) for word in ("one:", "two:", "three:", "a=1", "idle", "c=1")]
    assert named == [True] * 4 + [False] * 2


def test_a_hard_search_is_bounded():
    text = "".join(f"{joined('|', 8, f'p{pigeon}_')}. " for pigeon in range(9))
    text += "".join(
        f"~(p{a}_{n} & p{b}_{n}). " for a, b in combinations(range(9), 2) for n in range(8)
    )
    with pytest.raises(UserError, match=r"limits\.conflicts"):
        Reasoner(compile_rbm(text), limits=Limits(conflicts=10)).best()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("[1e15]: a. [1]: a -> b.", {}, r"Make this rule \[hard\]"),
        ("a | b.", {"round": 2}, "Did you mean 'rounds'"),
        ("a | b.", {"distribution": "rule"}, "Did you mean 'rules'"),
        ("a | b.", {"exact": False, "limits": Limits(values=100)}, r"limits\.values"),
        ("a & ~a.", {}, "can never hold"),
    ],
)
def test_what_is_refused(text, options, message):
    with pytest.raises(UserError, match=message):
        Reasoner(compile_rbm(text), **options).marginals()
