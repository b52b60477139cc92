"""The four networks: symmetries, the shipped weights, learning, and their solvers."""

import subprocess
import sys
from itertools import islice

import keras
import numpy as np
import pytest

import ruleweave as rw
from ruleweave import UserError
from ruleweave.problems import SAT, Clauses, SimpleGraph, Sudoku
from ruleweave_solve import (
    ColoringGNN,
    GuideGCN,
    NeuroSAT,
    SudokuRRN,
    coloring_pair,
    sat_pair,
    sudoku_puzzles,
)
from ruleweave_solve.systems import components, solvers, sudoku
from ruleweave_solve.systems.dealing import Dealer
from ruleweave_solve.systems.tree import formula_graph
from ruleweave_testing import parametrize_with_checks

PUZZLE = "530070000600195000098000060800060003400803001700020006060000280000419005000080079"
SOLUTION = "534678912672195348198342567859761423426853791713924856961537284287419635345286179"


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def shipped(method):
    """The solver's own copy, so that each shape is compiled once for all the tests."""
    return solvers.shipped(method)


def formulas(rng, size, pairs):
    return [each for _ in range(pairs) for each in sat_pair(rng, size)]


def test_neurosat_tells_twins_apart_and_its_vote_holds_on_large_ones(rng):
    twins = formulas(rng, 20, 30)
    guesses = shipped("neurosat").predict(twins + formulas(rng, 70, 12))
    guesses, large = guesses[:60], guesses[60:]
    assert sum(not each.violated for each in large) >= 3
    assert sum((each.probability > 0.5) == bool(each.violated) for each in large) <= 1
    assert np.mean([(each.probability > 0.5) == at % 2 for at, each in enumerate(guesses)]) > 0.8
    assert np.mean([not each.violated for each in guesses[1::2]]) > 0.7
    for formula, guess in zip(twins, guesses, strict=True):
        assert guess.violated == (~formula.clauses.satisfied(guess.assignment)).sum()


def test_neurosat_ignores_names_signs_and_orders(rng, monkeypatch):
    monkeypatch.setattr(NeuroSAT, "noise", 0)
    no, yes = (each.clauses.lists() for each in sat_pair(rng, 8))

    def probability(clauses):
        return shipped("neurosat").predict([clauses], rounds=6)[0].probability

    def renamed(names):
        return [[int(np.sign(each) * names[abs(each) - 1]) for each in row] for row in yes]

    variants = {
        "renamed": renamed(rng.permutation(8) + 1),
        "negated": renamed([-1, 2, -3, -4, 5, 6, 7, -8]),
        "clauses reordered": yes[::-1],
        "literals reordered": [row[::-1] for row in yes],
    }
    same = pytest.approx(probability(yes), rel=1e-4)
    assert [name for name, each in variants.items() if probability(each) != same] == []
    assert probability(no) != same


def test_a_guess_does_not_depend_on_its_batch(rng):
    twins = [*formulas(rng, 6, 1), SAT([]), *formulas(rng, 4, 1)]
    together = shipped("neurosat").predict(twins, rounds=6)
    alone = [shipped("neurosat").predict([each], rounds=6)[0] for each in twins]
    assert [each.probability for each in together] == pytest.approx(
        [each.probability for each in alone], rel=1e-4
    )
    assert [len(each.assignment) for each in together] == [6, 6, 0, 4, 4]


def test_two_clusters_are_the_two_sides_of_an_assignment(rng):
    truths = np.array([1, 0, 0, 1, 1])
    states = rng.normal(0, 0.1, (5, 2, 3)) + rng.normal(0, 5, (5, 1, 3))
    states[range(5), truths] += [1, 2, -1]
    assert sorted(shipped("neurosat").decode(states).tolist()) == [[0, 1, 1, 0, 0], [1, 0, 0, 1, 1]]


def test_the_coloring_network_tells_twins_apart(rng):
    twins = [(each, k) for k in [3, 4] * 12 for each in coloring_pair(rng, 18, k)]
    guesses = shipped("gnn").predict(twins, rounds=128)
    assert np.mean([(each.probability > 0.5) == at % 2 for at, each in enumerate(guesses)]) > 0.75
    for (graph, _), guess in zip(twins, guesses, strict=True):
        assert guess.violated == np.equal(*guess.assignment[graph.edges.T]).sum()


def test_the_sudoku_network_solves_puzzles_with_no_given_to_spare(rng):
    puzzles, solutions = zip(*islice(sudoku_puzzles(rng), 9), strict=True)
    assert (shipped("rrn").predict(puzzles) == solutions).all(axis=(1, 2)).sum() >= 7


def test_renaming_digits_and_swapping_bands_commute_with_the_sudoku_network(rng, monkeypatch):
    monkeypatch.setattr(sudoku, "NOISE", 0)
    network, grid = shipped("rrn"), np.array([*PUZZLE], int).reshape(9, 9)
    names = np.append(0, rng.permutation(9) + 1)
    batch = network.batch(np.array([grid, names[grid], np.roll(grid, 3, 0), grid]), (3, 3), rng)
    plain, renamed, rolled, _ = next(network.run(batch, 3))[1].swapaxes(0, 1)
    assert renamed[:, names[1:] - 1] == pytest.approx(plain, abs=1e-3)
    assert np.roll(rolled, -27, 0) == pytest.approx(plain, abs=1e-3)


def test_a_cell_has_twenty_peers_in_five_relations():
    assert sudoku.peers((3, 3)).sum(axis=2).T.tolist() == [[6, 6, 4, 2, 2]] * 81
    assert [np.flatnonzero(each[0]).tolist() for each in sudoku.peers((2, 3))] == [
        *([3, 4, 5], [12, 18, 24, 30], [7, 8], [1, 2], [6])
    ]


def test_the_guide_prefers_leaves_however_they_are_numbered(rng):
    edges = np.array([(0, 1), (0, 2), (0, 3), (3, 4), (4, 5), (4, 6)])
    names = rng.permutation(7)
    scores = shipped("tree").predict(SimpleGraph(7, edges))
    renamed = shipped("tree").predict(SimpleGraph(7, names[edges]))
    assert renamed[names] == pytest.approx(scores, abs=1e-3)
    assert sorted(scores.mean(axis=1).argsort()[:2]) == [0, 4]


def test_every_instance_is_dealt_once_and_twins_stay_together(rng):
    sizes = rng.integers(2, 200, 40).repeat(2).tolist()
    dealer = Dealer([shipped("neurosat").nogoods([[1, size]] * 3 * size) for size in sizes])
    assert len(batches := [*dealer]) > 2
    assert sorted(np.hstack(batches)) == [*range(80)]
    early, late = (np.hstack([dealer.draw(rng, each) for _ in range(9)]) for each in (0, 1))
    assert (late[::2] + 1 == late[1::2]).all()
    assert np.take(sizes, early).mean() < np.take(sizes, late).mean() / 2


def test_each_solver_gives_a_verified_answer():
    result = rw.solve("sat", [[1, 2], [-1, 2], [-2, -3], [3, 1]], method="neurosat", time=60)
    assert (result.solution, result.method) == ([1, 2, -3], "neurosat")
    assert rw.solve("sudoku", PUZZLE, method="rrn", time=60).solution == SOLUTION
    crown = SimpleGraph(8, [(a, b) for a in range(0, 8, 2) for b in range(1, 8, 2) if b != a + 1])
    assert rw.solve("color", crown, method="gnn", time=60).objective == 2
    assert rw.solve("mvc", formula_graph([[1, 2], [-1], [-2, 3]]), method="tree").objective == 2


@pytest.mark.tensorflow
@parametrize_with_checks(*components.COMPONENTS)
def test_conformance(check):
    check()


@pytest.mark.parametrize(("kind", "method"), [("color", "gnn"), ("mis", "tree")])
def test_ctrl_c_gives_the_best_so_far(kind, method):
    def interrupt(best):
        seen.append(best.objective)
        raise KeyboardInterrupt

    seen, ring = [], SimpleGraph(5, [(0, 1), (1, 2), (2, 3), (3, 4), (0, 4)])
    result = rw.solve(kind, ring, method=method, time=60, progress=interrupt)
    assert (result.interrupted, result.status, [result.objective]) == (True, "feasible", seen)


def test_a_network_never_says_infeasible():
    clash = SAT(Clauses.of([[1], [-1], []], 2))
    assert rw.solve("sat", clash, method="neurosat", time=0.1).status == "unknown"
    assert rw.solve("sudoku", "55" + PUZZLE[2:], method="rrn", time=0.1).status == "unknown"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: shipped("neurosat").fit([[[1]], [[2]]], [True, True]), "some of both"),
        (lambda: shipped("neurosat").fit([[[1]], [[2]]], [0, 1], steps=0), "`steps` is 0"),
        (lambda: shipped("neurosat").predict([[[1]]], rounds=2.5), "`rounds` is 2.5"),
        (lambda: shipped("gnn").predict([SimpleGraph(2)]), "a number of colours"),
        (lambda: shipped("rrn").fit([PUZZLE], [np.ones(81, int)]), "answer 0 is wrong"),
        (lambda: shipped("rrn").predict([PUZZLE, Sudoku(np.zeros(16))]), "one shape"),
        (lambda: shipped("tree").fit([SimpleGraph(2)], []), "0 answers for 1"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(UserError, match=message):
        call()


@pytest.mark.tensorflow
def test_one_bit_teaches_a_new_network_and_a_plateau_is_reported():
    keras.utils.set_random_seed(0)
    network = NeuroSAT(8, 4)
    instances = [[[sign * each] for each in range(1, 21) for sign in (1, last)] for last in (-1, 1)]
    network.fit(instances, [False, True], steps=200, rounds=8, learning_rate=0.03)
    no, yes = network.predict(instances, rounds=8)
    assert no.probability < 0.1 < 0.9 < yes.probability
    network.teach = lambda *_: [0.5, 0.692]
    with pytest.warns(UserWarning, match="constant guess has 0.693"):
        network.fit(instances, [False, True])


@pytest.mark.slow
@pytest.mark.tensorflow
def test_a_saved_network_solves_in_a_fresh_process(tmp_path):
    shipped("rrn").save(tmp_path / "mine.keras")
    (tmp_path / "puzzle.txt").write_text(PUZZLE)
    command = "solve sudoku puzzle.txt --method rrn --set weights=mine.keras --time 100 --json"
    done = subprocess.run(
        [sys.executable, "-m", "ruleweave", *command.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.stderr, SOLUTION in done.stdout) == ("", True)


@pytest.mark.filterwarnings("ignore:the loss ended")
def test_the_losses_of_the_shipped_networks_are_below_those_of_new_ones(rng, monkeypatch):
    """Each `fit` hands its first batch to `losses` here, which runs on every back end."""

    def teach(network, draw, *_):
        batch = draw(rng, 0) | {"rounds": np.int32([24])}
        batch = keras.tree.map_structure(keras.ops.convert_to_tensor, batch)
        losses = network.losses
        if keras.config.backend() == "jax":  # It would compile each operation apart.
            losses = pytest.importorskip("jax").jit(losses)
        return [float(losses(batch)["loss"])]

    path = SimpleGraph(3, [(0, 1), (1, 2)])
    lessons = {
        "rrn": (SudokuRRN, [PUZZLE], [np.array([*SOLUTION], int)]),
        "tree": (GuideGCN, [path], [[True, False, True]]),
        "gnn": (ColoringGNN, [(each, 3) for each in coloring_pair(rng, 5, 3)], [False, True]),
    }
    for method, (kind, *data) in lessons.items():
        monkeypatch.setattr(kind, "teach", teach)
        assert shipped(method).fit(*data) < np.multiply(0.7, kind().fit(*data))
