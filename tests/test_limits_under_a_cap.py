"""Each limit at its default, through the command line, with memory and processor time capped."""

import json
import os
import re
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from ruleweave.limits import Limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are those of Linux")

# One process runs every command, so that the imports are paid for once.
CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from click.testing import CliRunner
from ruleweave.cli import main
done = {line: CliRunner().invoke(main, line, catch_exceptions=False) for line in sys.argv[1:]}
print(json.dumps({line: (each.exit_code, each.output) for line, each in done.items()}))
"""
DEGREE = 20_000
TABLE = "data: {nodes: {node: {path: nodes.csv}}}\n"
FILES = {
    "nodes.csv": "good\n" + "1\n" * (DEGREE + 1),
    "links.csv": "source,target\n" + "".join(f"0,{n + 1}\n" for n in range(DEGREE)),
    "hub.yaml": (
        "data:\n  nodes: {node: nodes.csv}\n  edges: {link: {path: links.csv, symmetric: true}}\n"
        "rules: ['far: link(X, Y) & link(Y, Z) -> good(Z).']"
    ),
    "deep.pl": "(" * 101 + "a" + ")" * 101,
    "doubling.yaml": TABLE + "rules: doubling.pl",
    "doubling.pl": "".join(f"d{n + 1} :- d{n} ^ d{n}.\n" for n in range(40)) + "d0 :- good.\nd40.",
    "parity.pl": "[1]: " + " ^ ".join(f"a{n}" for n in range(14)),
    "wide.pl": "[1]: " + " ^ ".join(f"a{n}" for n in range(60)),
    "dense.pl": "".join(f"[1]: a{m} | a{n}.\n" for m, n in combinations(range(40), 2)),
    "coin.pl": "0.5::heads.",
    "vast.cnf": "p cnf 2000000000 1\n1 0\n",
    "vast.col": "p edge 2000000000 1\ne 1 2\n",
    "vast.tsp": (
        "TYPE: TSP\nDIMENSION: 2000000000\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
        "EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0 1 1 0\nEOF\n"
    ),
    "vast.mtx": "%%MatrixMarket matrix coordinate pattern general\n9 9 2000000000\n1 2\n",
    "matrix.yaml": "data: {format: matrix_market, path: vast.mtx}",
    "array.yaml": "data: {nodes: {node: {path: nodes.csv, features: vast.npy}}}",
    "aliases.yaml": "a0: &a0 [x]\n"
    + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
    "merges.yaml": "a0: &a0 {x: 1}\n"
    + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)),
    "texts.yaml": TABLE + f"rules: [&r {'good | ' * 2000}good{', *r' * 5000}]",
    "tag.yaml": TABLE + "model: !!python/object/apply:os.mkdir [ran]",
    "model.yaml": TABLE + "predict: [good]\nmodel: 'marker:Model'",
    "task.yaml": TABLE + "task: 'marker:run'",
    "reader.yaml": "data: {format: marker.read, path: nodes.csv}",
    "marker.py": "import os; os.mkdir('ran')",
}
REFUSED = {
    "check hub.yaml": r"hub\.yaml:4:.* 400,020,000 groundings.*20,000,000.*`limits\.groundings`",
    "infer deep.pl": r"deep\.pl:1:101: .* 100 deep.*`limits\.nesting`",
    "check doubling.yaml": r"doubling\.pl:42:1: .* 1,099,511,627,776 atoms.*`limits\.nodes`",
    "infer parity.pl --method rbm": r"parity\.pl:1:.* 8,192 conjunctions.*4,096.*`limits\.terms`",
    "infer wide.pl --method rbm": r"wide\.pl:1:.* conjunctions.*4,096.*`limits\.terms`",
    "infer dense.pl": r"dense\.pl.* 1,000,000 nodes.*`limits\.nodes`",
    "infer coin.pl --set limits.nodes=1000000000": r".* 32\.0 GB.*Lower `limits\.nodes`",
    "solve sat vast.cnf": r"vast\.cnf:1.* 2,000,000,000 variables",
    "solve color vast.col": r"vast\.col:1.* 2,000,000,000 vertices",
    "solve tsp vast.tsp": r"vast\.tsp:.*2,000,000,000",
    "check matrix.yaml": r".*vast\.mtx:2.* 2,000,000,000 entries",
    "check array.yaml": r".*vast\.npy.* declares the shape",
    "check aliases.yaml": r"aliases\.yaml:\d+: aliases expand",
    "check merges.yaml": r"merges\.yaml:\d+: aliases expand",
    "check texts.yaml": r"texts\.yaml:2: aliases expand",
    "check tag.yaml": r"tag\.yaml:2: the tag .* is not allowed",
    "run model.yaml --out run": r"model\.yaml:3: .*'marker:Model'",
    "check task.yaml": r"task\.yaml:2: .*'marker:run'",
    "check reader.yaml": r"reader\.yaml:1: .*'marker\.read'",
}
ANSWERED = (
    "infer deep.pl --set limits.nesting=101",
    "infer parity.pl --method rbm --set limits.terms=8192",
    "infer wide.pl",
    "infer coin.pl --set limits.nodes=5000000",
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    with (folder / "vast.npy").open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (DEGREE + 1, 10**9)}
        np.lib.format.write_array_header_1_0(file, header)
    return folder


@pytest.fixture(scope="module")
def outcomes(folder):
    command = [sys.executable, "-c", CAPPED, *REFUSED, *ANSWERED]
    # Each thread's stack counts towards the cap.
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=folder, env=one_thread, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_each_refusal_names_the_place_and_the_figure(outcomes):
    found = {line: outcomes[line] for line in REFUSED}
    assert not {k: v for k, v in found.items() if v[0] != 2 or not re.match(REFUSED[k], v[1])}


def test_a_limit_can_be_raised_or_avoided(outcomes):
    assert not {line: outcomes[line] for line in ANSWERED if outcomes[line][0]}


def test_settings_cannot_name_code_to_run(outcomes, folder):
    assert not (folder / "ran").exists()


def test_each_limit_is_in_the_manual():
    page = (Path(__file__).parents[1] / "docs/reference/limits.md").read_text("utf-8")
    assert not [key for key in Limits.model_fields if not re.search(rf"`(limits\.)?{key}`", page)]
