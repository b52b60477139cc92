"""The cells of whatever holds facts, as a table of head, relation and tail."""

from collections.abc import Container, Iterable, Mapping, Set, Sized
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ruleweave.errors import UserError
from ruleweave.files import plain_name
from ruleweave.io.formats.lines import read_lines
from ruleweave.io.loading import load_table
from ruleweave.io.table import Table
from ruleweave.io.text import as_cells, matches
from ruleweave_kg.facts.atoms import atom_columns, has_atoms
from ruleweave_kg.facts.columns import delimited_columns, named_columns
from ruleweave_kg.facts.headers import PARTS

_NTRIPLES = r"(<[^\s>]*:[^\s>]*>|_:\S+)\s*<.*\.\s*(#.*)?|(?i:@?(prefix|base))\s.*<.*"


def fact_table(
    source: Any, header: bool | None, relations: Container[str] = ()
) -> tuple[Table, list[int]]:
    """Return the table, and the rows that are facts of one argument, whose tail is their head."""
    if isinstance(source, pd.DataFrame):
        return named_columns(load_table(source, "facts")), []
    if not isinstance(source, str | PathLike):
        return _from_tuples(source)
    if (name := plain_name(path := Path(source)).lower()).endswith((".parquet", ".pq")):
        return named_columns(load_table(path, "facts")), []
    lines = read_lines(path, comment="")
    if not len(certain := lines.take(~matches(lines.text, "[#%].*"))):
        return Table(str(path), {}), []
    if name.endswith(".nt") or matches(certain.text[:1], _NTRIPLES).any():
        from ruleweave_kg.facts.ntriples import ntriples_columns

        return ntriples_columns(certain), []
    if has_atoms(certain):
        return atom_columns(certain)
    return delimited_columns(lines, header, relations), []


def _from_tuples(source: Any) -> tuple[Table, list[int]]:
    if not isinstance(source, Iterable):
        raise UserError(f"facts: expected a path, a DataFrame or tuples, not {source!r:.60}.")
    rows = [*source]
    for at, row in enumerate(rows):
        ordered = isinstance(row, Sized) and not isinstance(row, str | bytes | Mapping | Set)
        if not ordered or len(row) not in (2, 3):
            raise UserError(f"facts, row {at}: expected (head, relation, tail), not {row!r:.60}.")
    triples = ((*row, *row)[:3] for row in rows)
    columns = (as_cells([*cells]) for cells in zip(*triples, strict=True))
    unary = [at for at, row in enumerate(rows) if len(row) == 2]
    return Table("facts", dict(zip(PARTS, columns, strict=False))), unary
