import json
from itertools import repeat
from typing import ClassVar

import numpy as np
import pytest
from click.testing import CliRunner

import ruleweave as rw
from ruleweave.cli import group, main, solve
from ruleweave.plugins import Component, Registry, catalogue
from ruleweave.problems import TSP, Found, WrongAnswer, solver, solving

BOX = TSP([[0, 0], [3, 0], [3, 4], [0, 4]], ids="abcd")
ROUND, CROSSED, WORST = [0, 1, 2, 3], [0, 1, 3, 2], [0, 2, 1, 3]  # 14, 16 and 18 long.


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    for module in (solver, solving, solve, group):
        monkeypatch.setattr(module, "monotonic", lambda: now[0])
    return now


@pytest.fixture
def offer(monkeypatch, clock):
    monkeypatch.setattr(solving, "installed", lambda registry=Registry(): registry)  # noqa: B008

    def offer(target, name="auto", problem="tsp"):
        giving = target if callable(target) else lambda problem, search: iter(target)
        solving.installed().register(Component("solver", f"{problem}.{name}", "", giving))

    return offer


def summary(result):
    return result.status, result.objective, result.method


def test_the_best_answer_is_kept_with_what_found_it(offer):
    offer([Found(WORST), Found(ROUND, method="luck"), Found(CROSSED), Found(ROUND)])
    seen = []
    result = rw.solve("tsp", BOX, progress=seen.append)
    assert (summary(result), result.solution) == (("feasible", 14, "luck"), [*"abcd"])
    assert [summary(each) for each in seen] == [("feasible", 18, "auto"), summary(result)]


def test_an_answer_is_safe_from_the_solvers_later_changes(offer):
    def reusing(problem, search):
        yield Found(tour := np.array(ROUND))
        tour[:] = WORST

    offer(reusing)
    assert rw.solve("tsp", BOX).answer.tolist() == ROUND


def test_a_proof_ends_the_search(offer):
    offer([Found(ROUND), Found(ROUND[::-1], "optimal", "proof"), "never reached"])
    assert summary(rw.solve("tsp", BOX)) == ("optimal", 14, "proof")


@pytest.mark.parametrize(
    ("answers", "status"), [([], "unknown"), ([Found(None, "infeasible")], "infeasible")]
)
def test_there_may_be_no_answer(offer, answers, status):
    offer(answers)
    result = rw.solve("tsp", BOX)
    assert (result.status, result.objective, result.solution) == (status, None, None)


@pytest.mark.parametrize(
    "wrong", [Found([0, 1, 1, 2]), Found(WORST, "optimal"), Found(None, "infeasible"), ROUND]
)
def test_a_wrong_answer_or_claim_is_never_passed_on(offer, wrong):
    offer([Found(CROSSED), wrong])
    with pytest.raises(WrongAnswer, match=r"the solver 'tsp\.auto' is at fault"):
        rw.solve("tsp", BOX)


def test_a_solver_is_not_resumed_after_its_deadline(offer, clock):
    def ticking(tour):
        def target(problem, search):
            starts.append((clock[0], search.start))
            for found in repeat(Found(tour), 100):
                clock[0] += 1
                yield found

        return target

    starts = []
    offer(ticking(WORST), "slow")
    offer(ticking(ROUND), "polish")
    result = rw.solve("tsp", BOX, time=8, method="slow", polish=True)
    assert (summary(result), result.seconds) == (("feasible", 14, "slow+polish"), 8)
    assert starts == [(0, None), (4, WORST)]


def test_ctrl_c_gives_the_best_so_far(offer):
    def interrupted(problem, search):
        yield Found(CROSSED)
        raise KeyboardInterrupt

    offer(interrupted)
    result = rw.solve("tsp", BOX)
    assert (result.objective, result.interrupted) == (16, True)


def test_a_missing_plugin_is_named_with_how_to_install_it(offer, monkeypatch):
    monkeypatch.setitem(catalogue.FOLDERS, "plugins/pointer", {"solver": ("tsp.auto",)})
    with pytest.raises(rw.UserError, match=r"pip install \./packages/keras \./plugins/pointer"):
        rw.solve("tsp", BOX)


@pytest.fixture
def command(offer, tmp_path, monkeypatch):
    offer([Found(ROUND)])
    monkeypatch.chdir(tmp_path)
    rows = "id,x,y\n$\\oops$,0,0\n\x1b[31m,3,0\n東京,3,4\n007,0,4"
    (tmp_path / "box.csv").write_text(rows, encoding="utf-8")
    return lambda words: CliRunner().invoke(main, ["solve", *words.split()])


def test_the_command_prints_json(command):
    assert json.loads(command("tsp box.csv --json").stdout) == {
        "problem": "4 cities, euclidean, ids from 'id'",
        "status": "feasible",
        "objective": 14,
        "method": "auto",
        "seconds": 0,
        "solution": ["$\\oops$", "\x1b[31m", "東京", "007"],
    }


def test_commas_in_names_and_the_digits_of_a_long_tour_can_be_read(command, tmp_path):
    rows = 'name,x,y\n"Paris, TX",0,0\nb,0,0\nc,0,0\nd,61728394.25,0'
    (tmp_path / "far.csv").write_text(rows)
    printed = command("tsp far.csv").stdout
    assert "objective  123456788.5\n" in printed
    assert 'solution   "Paris, TX", b, c, d\n' in printed


@pytest.mark.filterwarnings("error")
def test_names_stay_text_in_the_terminal_and_the_picture(command, tmp_path):
    assert (
        "solution   $\\oops$, \\x1b[31m, 東京, 007\n" in command("tsp box.csv --plot a.svg").stdout
    )
    assert "<!-- $\\oops$ -->" in (tmp_path / "a.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("tps box.csv", "Did you mean 'tsp'?"),
        ("tsp box.cvs", "Did you mean 'box.csv'?"),
        ("tsp box.csv --method atuo", "no method 'atuo' for tsp. Did you mean 'auto'?"),
        ("tsp box.csv --method polish", "with --polish"),
        ("tsp box.csv --time 0", "positive number of seconds"),
        ("tsp box.csv --time nan", "positive number of seconds"),
        ("tsp box.csv --seed -1", "the seed is -1"),
        ("tsp box.csv --set beam=3", "no setting 'beam'"),
        ("tsp box.csv --plot box.csv", ".png, .svg, .pdf"),
        ("tsp box.csv --plot none/a.png", "no folder none"),
    ],
)
def test_a_mistake_is_one_message_and_no_result(command, words, message):
    result = command(words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


PATH = [("a", "b"), ("b", "c")]
NONE, MIDDLE, ENDS = [0, 0, 0], [0, 1, 0], [1, 0, 1]


def test_a_larger_set_is_better_but_a_smaller_cover(offer):
    offer([Found(MIDDLE), Found(ENDS), Found(NONE)], problem="mis")
    offer([Found(ENDS), Found(MIDDLE), Found([1, 1, 1])], problem="mvc")
    assert [rw.solve(each, PATH).solution for each in ("mis", "mvc")] == [["a", "c"], ["b"]]


def test_the_first_answer_to_a_decision_ends_the_search(offer):
    offer([Found([1], "optimal"), "never reached"], problem="sat")
    assert summary(rw.solve("sat", [[1]])) == ("feasible", 0, "auto")


def test_a_claim_that_is_off_by_one_in_64_bits_is_caught(offer):
    offer([Found([0]), Found([1], "optimal")], problem="maxsat")
    with pytest.raises(WrongAnswer, match="is optimal, but"):
        rw.solve("maxsat", rw.problems.MaxSAT([[1], [-1]], [2**62, 2**62 + 1]))


@pytest.mark.parametrize(
    ("target", "last", "expected"),
    [
        (1, "never reached", ("feasible", 1, "auto")),
        (2, Found(MIDDLE), ("unknown", None, None)),
        (3, Found(ENDS, "optimal"), ("infeasible", None, "auto")),
        (3, Found(None, "infeasible"), ("infeasible", None, "auto")),
    ],
)
def test_with_a_target_only_an_answer_as_good_counts(offer, target, last, expected):
    offer([Found(NONE), Found(MIDDLE), last], problem="mis")
    assert summary(rw.solve("mis", PATH, target=target)) == expected


def test_rounding_does_not_make_a_target_infeasible(offer):
    offer([Found([0], "optimal")], problem="maxsat")
    formula = rw.problems.MaxSAT([[1], [1], [-1]], [0.1, 0.2, 1])
    assert rw.solve("maxsat", formula, target=0.3).status == "optimal"


@pytest.mark.parametrize(("importing", "left"), [(1, 2), (5, 0.5)])
def test_importing_the_command_is_part_of_the_time(offer, command, monkeypatch, importing, left):
    seen = []
    offer(lambda problem, search: seen.append(search.remaining) or (), "timed")
    monkeypatch.setattr(group, "monotonic", lambda: -importing)
    command("tsp box.csv --method timed --time 3")
    assert seen == [left]


FULL = "1234341221434321"


@pytest.fixture
def puzzles(offer, clock, command, tmp_path):
    def solver(problem, search):
        clock[0] += search.remaining
        if problem.givens[0, 0] == 3:
            raise KeyboardInterrupt
        fits = problem.givens[0, 0] == 1
        yield Found([*map(int, FULL)]) if fits else Found(None, "infeasible")

    offer(solver, problem="sudoku")
    (tmp_path / "list").write_text("".join(f"{first}{'.' * 15}\n" for first in "1231"))


def test_each_instance_has_the_whole_time_and_ctrl_c_ends_the_series(puzzles):
    results = rw.solve_all("sudoku", "list", time=2)
    assert [(name, each.status, each.seconds) for name, each in results] == [
        ("1", "feasible", 2),
        ("2", "infeasible", 2),
        ("3", "unknown", 2),
    ]


def test_ctrl_c_between_searches_keeps_the_results_so_far(puzzles, command, monkeypatch):
    def reading(problem, source, member):
        if (puzzle := source()).givens[0, 0] == 2:
            raise KeyboardInterrupt
        return puzzle

    monkeypatch.setattr(solving, "read", reading)
    assert [name for name, _ in rw.solve_all("sudoku", "list")] == ["1"]
    assert command("sudoku list").stderr == "4 instances: 1 feasible, 3 not tried.\n"
    assert len(json.loads(command("sudoku list --json").stdout)) == 1


def test_the_command_reports_each_instance_or_the_named_one(puzzles, command):
    assert command("sudoku list").stdout.splitlines()[:2] == [
        f"1  feasible    10.00 s  {FULL}",
        "2  infeasible  10.00 s",
    ]
    (first, *_), one = (
        json.loads(command(f"sudoku list --json {more}").stdout) for more in ("", "--member 1")
    )
    assert first == {"name": "1", **one}
    assert command("sudoku list --member 1").stdout.endswith(
        "solution   1 2 | 3 4\n"
        "           3 4 | 1 2\n"
        "           ----+----\n"
        "           2 1 | 4 3\n"
        "           4 3 | 2 1\n"
    )


@pytest.mark.parametrize(
    ("problem", "text", "answer", "shown"),
    [
        ("color", "a b\nb c", ENDS, ["1: b", "2: a, c"]),
        ("mis", "a b\nb c", NONE, ["none"]),
        ("rules", "f(a, b) & ~c & d.", ENDS, ["true: f(a,b), d", "false: c"]),
        (
            "sat",
            "p cnf 40 0",
            [1] * 40,
            [" ".join(map(str, each)) for each in (range(1, 33), range(33, 41))],
        ),
    ],
)
def test_a_solution_is_laid_out_for_reading(offer, command, tmp_path, problem, text, answer, shown):
    offer([Found(answer)], problem=problem)
    (tmp_path / "f").write_text(text)
    lines = command(f"{problem} f").stdout.partition("solution")[2].splitlines()
    assert [line.strip() for line in lines] == shown


@pytest.mark.filterwarnings("error")
def test_a_graph_and_a_puzzle_are_drawn_and_a_formula_is_refused(puzzles, offer, command, tmp_path):
    offer([Found(ENDS)], problem="color")
    (tmp_path / "g").write_text("ann bob\nbob $x$")
    (tmp_path / "f").write_text("1 0")
    command("color g --plot g.svg")
    command("sudoku list --member 1 --plot s.svg")
    assert "<!-- $x$ -->" in (tmp_path / "g.svg").read_text()
    assert (tmp_path / "s.svg").read_text().count("<!-- 4 -->") == 4
    assert "no picture for `sat`" in command("sat f --plot f.svg").stderr
    assert "Give --member" in command("sudoku list --plot s.svg").stderr


def test_a_method_that_starts_slowly_has_its_own_usual_time(offer, command):
    class Slow(rw.Options):
        seconds: ClassVar[float] = 30

    def timed(problem, search):
        return seen.append(search.remaining) or ()

    seen = []
    solving.installed().register(Component("solver", "tsp.slow", "", timed, Slow))
    rw.solve("tsp", BOX, method="slow")
    command("tsp box.csv --method slow")
    command("tsp box.csv --method slow --time 3")
    assert seen == [30, 30, 3]


def test_a_result_is_shown_without_its_arrays(offer):
    offer([Found(ROUND)])
    shown = "Result(TSP(4 cities, euclidean), feasible, objective=14.0, method='auto')"
    assert repr(rw.solve("tsp", BOX)) == shown
