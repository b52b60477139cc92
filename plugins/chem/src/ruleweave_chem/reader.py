"""A table of SMILES as a collection of molecular graphs."""

import logging
from array import array
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from rdkit import rdBase

from ruleweave import Column, EdgeSet, Graph, Table, UserError
from ruleweave_chem import descriptors, parsing
from ruleweave_chem.identity import GROUPINGS
from ruleweave_chem.options import SmilesOptions
from ruleweave_chem.structure import Structure, boolean
from ruleweave_chem.table import molecule_table, table_rows

_MOST_WARNINGS = 20


def read_smiles(options: SmilesOptions) -> Graph:
    """Read the node sets `atom` and `graph`, and the edge sets `bond` and `part_of`.

    A row that gives no molecule is reported, and left out of all but the `listing` of `graph`.
    """
    table, column = molecule_table(options)
    rows, smiles = table_rows(table, column, options), table.text(column)
    grouping = GROUPINGS.get(options.split)
    structure, matches, measures = Structure(), array("b"), array("d")
    groups, problems = [], np.full(len(rows), "", object)
    with rdBase.BlockLogs():
        patterns = [parsing.pattern(*each) for each in options.substructures.items()]
        for row, text in enumerate(smiles):
            if isinstance(molecule := parsing.molecule(text, options.longest), str):
                problems[row] = molecule
                continue
            structure.add(molecule)
            matches.extend(molecule.HasSubstructMatch(each, useChirality=True) for each in patterns)
            measures.extend(descriptors.describe(molecule) if options.descriptors else ())
            groups.append(grouping(molecule) if grouping else "")
    _report(table, {row: (smiles[row], problem) for row, problem in enumerate(problems) if problem})
    kept = np.flatnonzero(problems == "")
    matched = zip(options.substructures, np.reshape(matches, (len(kept), -1)).T, strict=True)
    measured = dict(zip(descriptors.NAMES, np.reshape(measures, (len(kept), -1)).T, strict=False))
    molecules = rows.take(kept, ids=rows.ids[kept])
    molecules = replace(
        molecules,
        columns={
            **molecules.columns,
            **{name: boolean(values) for name, values in matched},
            **{name: Column("number", values) for name, values in measured.items()},
        },
        inputs=(*(rows.inputs or ()), *measured),
        groups=np.unique(np.array(groups, object), return_inverse=True)[1] if grouping else None,
        listing={"id": rows.ids, "smiles": smiles, "smiles_problem": problems},
    )
    atoms, wholes = structure.atoms(molecules.ids), np.repeat(range(len(kept)), structure.sizes)
    part_of = EdgeSet("atom", "graph", np.arange(len(atoms)), wholes, pool=True)
    return Graph(
        {"atom": atoms, "graph": molecules}, {"bond": structure.bonds(), "part_of": part_of}
    )


def _report(table: Table, unread: Mapping[int, tuple[str, str]]) -> None:
    lines = [
        f"{table.where(row)}: {_quoted(text)} is left out, as {problem}."
        for row, (text, problem) in [*unread.items()][:_MOST_WARNINGS]
    ]
    if len(unread) == len(table):
        raise UserError(f"{lines[0]} No other row gives a molecule either.")
    if more := len(unread) - len(lines):
        lines.append(f"So are {more:,} more rows: see `smiles_problem` in the predictions.")
    for line in lines:
        logging.getLogger("ruleweave").warning(line)


def _quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...") if text else "the row"
