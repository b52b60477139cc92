"""The graph of a function is its true data flow, and a planted fault shows only as a fault."""

import ast
import copy
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from examples.programs.__main__ import main, read, review
from examples.programs.function import Function
from examples.programs.graph import RELATIONS, Program
from examples.programs.library import unlike
from examples.programs.network import Finder, inputs_of
from keras import tree


def function(source):
    return Function.of(ast.parse(source).body[0])


def flow(source, relation):
    """Return the edges between variables as `x2>x1`, where x2 is the second x of the text."""
    own = function(source)
    nodes = [*own.rows]
    rows = sorted(own.mentions, key=lambda row: (nodes[row].lineno, nodes[row].col_offset))
    names = [own.names[row] for row in rows]
    label = {row: f"{names[n]}{names[: n + 1].count(names[n])}" for n, row in enumerate(rows)}
    edges = [*Program(own).edges()][RELATIONS.index(relation)]
    return {f"{label[start]}>{label[end]}" for start, end in edges}


def test_the_example_of_the_paper():
    source = "def f():\n (x, y) = foo()\n while x > 0:\n  x = x + y"
    assert flow(source, "last_read") == {"x2>x4", "x4>x2", "x3>x4", "y2>y2"}
    assert flow(source, "last_write") == {
        *("x2>x1", "x2>x3", "x4>x1", "x4>x3", "x3>x1", "x3>x3", "y2>y1")
    }
    assert flow(source, "computed_from") == {"x3>x4", "x3>y2"}


@pytest.mark.parametrize(
    ("body", "last_writes"),
    [
        ("if c: x = 1\nelse: x = 2\nreturn x", "x2>x1 x3>x1 x4>x2 x4>x3"),
        ("if c:\n x = 1\n return\nreturn x", "x2>x1 x3>x1"),
        ("while True:\n x = 1\n if c: break\n x = 2\nx()", "x2>x1 x2>x3 x3>x2 x4>x2"),
        ("for _ in c:\n x = 1\n continue\nelse: x()", "x2>x1 x2>x2 x3>x1 x3>x2"),
        ("try: x = c()\nexcept E: x()\nelse: x()", "x2>x1 x3>x1 x3>x2 x4>x2"),
        ("try: c()\nexcept E as x: x()", "x2>x1 x3>x2"),
        ("c and (x := 1)\nx()", "x2>x1 x3>x1 x3>x2"),
        ("x += 1\nx()", "x2>x1 x3>x2"),
        ("[x for x in x]\nx()", "x2>x3 x3>x3 x4>x1 x5>x1"),
        ("c(lambda x=x: x)\nx()", "x3>x1 x4>x2 x5>x1"),
        ("def g():\n nonlocal x\n x = 1\nx()", "x2>x1 x3>x1 x3>x2"),
        ("match c:\n case [x]: x()\n case _: x()", "x2>x1 x3>x2 x4>x1"),
    ],
)
def test_last_writes_by_hand(body, last_writes):
    source = "\n ".join(["def f(x, c):", *body.splitlines()])
    assert {e for e in flow(source, "last_write") if e[0] == "x"} == set(last_writes.split())


def test_only_variables_that_surely_have_a_value_are_rivals():
    own = function(
        "def f(self, a, gone):\n global g\n g = b = 1\n del gone\n"
        " if self: maybe = [inner for inner in self]\n maybe()\n a()\n later = 1"
    )
    repairs = [(own.names[row], name) for row, name in own.repairs()]
    assert repairs == [("inner", "a"), ("inner", "b"), ("a", "b")]


def test_a_planted_fault_gives_the_inputs_of_the_faulty_text():
    random, library = np.random.default_rng(0), Path(sysconfig.get_path("stdlib"))
    functions = read(library / "textwrap.py") + read(library / "contextlib.py")
    planted, typed = [], []
    for own in functions:
        faulty, right = own.planted(random, 2)
        text = Function.of(root := copy.deepcopy(next(iter(own.rows))))
        for row, name in right.items():
            assert faulty.names[row] != name
            [*text.rows][row].id = faulty.names[row]
        planted.append(faulty)
        typed.append(function(ast.unparse(root)))
    assert len(planted) > 15
    tree.map_structure(np.testing.assert_array_equal, inputs_of(planted), inputs_of(typed))


def test_a_copy_with_other_names_is_no_test_function():
    seen = function("def f(a, b):\n c = max(a, b) + 1\n return c.real * a")
    renamed = function("def g(p, q):\n r = max(p, q) + 1\n return r.real * p")
    other = function("def f(a, b):\n for c in a:\n  yield b[c]")
    assert unlike([renamed, other], [seen]) == [other]


def test_the_quick_form_beats_chance_and_reviews_a_file(tmp_path, capsys):
    _, found = main(quick=True, weights=tmp_path / "quick.weights.h5")
    assert found > 0.33  # Chance is about a quarter.
    (path := tmp_path / "mine.py").write_text("def area(width, height):\n return width * width\n")
    review(Finder.load(tmp_path / "quick.weights.h5"), path, read(path))
    assert "is 'width' meant to be 'height'?" in capsys.readouterr().out.partition("mine.py:2:")[2]


@pytest.mark.parametrize(
    ("source", "message"),
    [("\ndef f(:", "mine.py:2: invalid syntax"), ("def f(a): a" + "+a" * 50_000, "too deeply")],
    ids=["syntax", "depth"],
)
def test_a_file_that_does_not_parse_is_named(tmp_path, source, message):
    (path := tmp_path / "mine.py").write_text(source)
    with pytest.raises(ValueError, match=message):
        read(path)
