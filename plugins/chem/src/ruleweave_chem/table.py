"""A user's table: its SMILES, and the columns beside them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ruleweave import NodeSet, Table, UserError, as_nodes, load_table
from ruleweave.files import plain_name, text_lines
from ruleweave_chem.identity import GROUPINGS
from ruleweave_chem.options import SmilesOptions


def molecule_table(options: SmilesOptions) -> tuple[Table, str]:
    """Return the table, and the name of its column of SMILES."""
    path = options.path
    if isinstance(path, Path) and plain_name(path).lower().endswith((".smi", ".smiles")):
        return _smi(path), "smiles"
    keys = [key for key in (options.smiles or "smiles", options.id) if key]
    table = load_table(path, "graph", keys, options.columns)
    column = table.find(options.smiles, "smiles") if options.smiles else _named_smiles(table)
    return table.with_blank_rows() if len(table.columns) == 1 else table, column


def table_rows(table: Table, column: str, options: SmilesOptions) -> NodeSet:
    """Read the columns beside the SMILES. The `inputs` are those listed, and may be patterns."""
    for name in options.substructures:
        if name.casefold() in map(str.casefold, table.columns):
            raise UserError(
                f"substructures: {name!r} is also a column of {table.origin}. Rename one of them."
            )
    own: dict[str, object] = {}
    if options.split in GROUPINGS:
        own["split"] = None
    elif isinstance(options.split, str):
        try:
            table.find(options.split, "split")
        except UserError as error:
            raise UserError(f"{error} It also takes `random` or `scaffold`.") from None
    patterns = []
    if isinstance(listed := options.features, tuple):
        patterns = [name for name in listed if name in options.substructures]
        own["features"] = tuple(name for name in listed if name not in patterns)
    rows = as_nodes(table, options.model_copy(update=own))
    if column in (inputs := rows.inputs or ()):
        raise UserError(f"{table.origin}: {column!r} holds the SMILES. Remove it from `features:`.")
    columns = {name: each for name, each in rows.columns.items() if name != column}
    return replace(rows, columns=columns, inputs=(*inputs, *patterns))


def _named_smiles(table: Table) -> str:
    alike = [name for name in table.columns if "smiles" in name.casefold()]
    exact = [name for name in alike if name.casefold() == "smiles"]
    if len(found := exact or alike) != 1:
        names = ", ".join(map(repr, (alike or [*table.columns])[:8]))
        raise UserError(
            f"{table.origin}: which of the columns {names} holds the SMILES? Head it `smiles`, "
            "or name it under `smiles:`."
        )
    return found[0]


def _smi(path: Path) -> Table:
    """Read a SMILES and perhaps a name from each line, after any comments and header."""
    lines = {
        number: [*line.split(maxsplit=1), ""][:2]
        for number, line in enumerate(text_lines(path), 1)
        if line.strip() and not line.startswith("#") and line.split()[0].casefold() != "smiles"
    }
    if not lines:
        raise UserError(f"{path}: the file is empty. It needs a SMILES on each line.")
    table = load_table(pd.DataFrame(lines.values(), columns=["smiles", "name"]), "graph")
    return replace(table, origin=str(path), lines=np.array([*lines]))
