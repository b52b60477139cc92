"""Every command on a small input, a usual one and ten times that, with start-up and memory."""

import re
import shlex
from argparse import Namespace
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import inputs, tables
from benchmarks.costs import cost

FIXED = "--help", "plugins", "new-plugin mine", "demo"
SIZED = (
    "check people.yaml",
    "run people.yaml --out people",
    "predict people --data people.yaml --out new.csv",
    "explain people p7",
    "export people --out served --network-only",
    "infer chain.rules",
    "solve sat formula.cnf",
    "solve maxcut knows.csv --time 2",
    "solve tsp cities.csv --time 2",
    "mine facts.csv",
    "learn facts.csv --target grandparent",
    "run facts.yaml --out facts",
    "ask facts 'grandparent(p1, ?)'",
)


def main(arguments: Namespace) -> None:
    """A command that reads a run needs `--only` to match that `run` too."""
    with TemporaryDirectory() as scratch:
        folders = [inputs.write(Path(scratch, str(size)), size) for size in inputs.SIZES]
        tables.header("Seconds; peak GB", "Command", *(f"{size:,}" for size in inputs.SIZES))
        for line in (*FIXED, *SIZED):
            if re.search(arguments.only, line):
                places = folders[:1] if line in FIXED else folders
                tables.row(f"`{line}`", *(_cell(line, folder) for folder in places))


def _cell(line: str, folder: Path) -> str:
    with chdir(folder):
        found = cost(*shlex.split(line))
    return f"{found.seconds:.1f}; {found.gigabytes:.2f}"
