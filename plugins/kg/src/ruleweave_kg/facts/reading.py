"""Reading facts from whatever holds them."""

from collections.abc import Iterable
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.io.table import Table
from ruleweave.io.text import Text
from ruleweave.names import composed
from ruleweave_kg.facts.facts import Facts
from ruleweave_kg.facts.headers import PARTS
from ruleweave_kg.facts.sources import fact_table

FactSource: TypeAlias = Facts | str | PathLike[str] | pd.DataFrame | Iterable[Any]


class Atoms(NamedTuple):
    """Facts in which `p(x)` stands as `p(x, x)`, and how many arguments each predicate has."""

    facts: Facts
    arities: dict[str, int]


def read_facts(
    source: FactSource, header: bool | None = None, *, beside: Facts | None = None
) -> Facts:
    """Read a file, a DataFrame, or (head, relation, tail) tuples. A repeated fact counts once.

    Args:
        source: A file holds delimited rows, atoms `relation(head, tail)`, or N-Triples.
        header: Whether delimited rows start with one. By default, its usual names tell.
        beside: Facts of the same base. A first row with one of their relations is not in doubt.
    """
    if isinstance(source, Facts):
        return source
    table, unary = fact_table(source, header, beside.relations if beside else ())
    if unary:
        raise UserError(
            f"{table.where(unary[0])}: expected a head, a relation and a tail. Give a property "
            "2 fields, as is_a(bob, male) has."
        )
    return _atoms(table, unary).facts


def read_atoms(source: FactSource, header: bool | None = None) -> Atoms:
    """Read what `read_facts` does, and also `male(bob).` in a file or `("bob", "male")`."""
    if isinstance(source, Facts):
        return Atoms(source, dict.fromkeys(source.relations, 2))
    return _atoms(*fact_table(source, header))


def one_arity(arities: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Return the arity of each predicate, which must always be the same."""
    found: dict[str, int] = {}
    for name, arity in arities:
        if found.setdefault(name, arity) != arity:
            raise UserError(_two_arities(name))
    return found


def _atoms(table: Table, unary: list[int]) -> Atoms:
    if not len(table):
        raise UserError(f"{table.origin}: there are no facts. Give a head, a relation and a tail.")
    heads, relations, tails = (_names(table, part) for part in PARTS)
    entities, ends = _encoded(pa.concat_arrays([heads, tails]))
    names, kinds = _encoded(relations)
    triples = np.stack([ends[: len(heads)], kinds, ends[len(heads) :]], axis=1)
    facts = Facts(entities, names, triples[~pd.DataFrame(triples).duplicated().to_numpy()])
    arities = np.full(len(kinds), 2)
    arities[unary] = 1
    usual = arities[np.unique(kinds, return_index=True)[1]]
    if len(odd := np.flatnonzero(arities != usual[kinds])):
        raise UserError(f"{table.where(odd[0])}: {_two_arities(names[kinds[odd[0]]])}")
    return Atoms(facts, dict(zip(names, usual.tolist(), strict=True)))


def _two_arities(name: str) -> str:
    return f"{name!r} comes with one argument and with two. Rename one of them."


def _names(table: Table, part: str) -> Text:
    names = table.ids(part)
    if (broken := np.asarray(pc.match_substring_regex(names, "[\r\n]"))).any():
        place = table.where(int(broken.argmax()))
        raise UserError(f"{place}: the {part} has a line break, which no rule can name. Remove it.")
    return names


def _encoded(text: Text) -> tuple[tuple[str, ...], NDArray[np.int64]]:
    """Return the names in order, so that the order of the facts changes no position."""
    encoded = text.dictionary_encode()
    # An accent may be stored in its letter or after it, and two files of one base may differ.
    words = pa.array(map(composed, encoded.dictionary.to_pylist()), text.type)
    names = pc.unique(words).sort()
    positions = np.asarray(pc.index_in(words, names), np.int64)
    return tuple(names.to_pylist()), positions[np.asarray(encoded.indices)]
