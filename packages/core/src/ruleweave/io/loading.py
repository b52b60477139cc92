"""Opening a table, whichever way it is stored."""

from collections.abc import Collection, Sequence
from io import BytesIO
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ruleweave.errors import UserError
from ruleweave.files import plain_name, unpacked
from ruleweave.io.delimited import read_delimited
from ruleweave.io.table import Table, by_name
from ruleweave.io.text import PADDING, as_cells
from ruleweave.names import find_name


def load_table(
    source: Path | pd.DataFrame, name: str, keys: Collection[str] = (), columns: Sequence[str] = ()
) -> Table:
    """Load the cells of the set `name`.

    `keys` are columns that the table should have. `columns` name those of a file with no header.
    """
    if isinstance(source, Path):
        table = _from_file(source, keys, columns)
    else:
        table = _from_frame(source, f"DataFrame {name!r}", keys)
    if not len(table):
        raise UserError(f"{table.origin}: the table is empty. It needs a header and a row.")
    return table


def _from_file(path: Path, keys: Collection[str], columns: Sequence[str]) -> Table:
    with unpacked(path) as file:
        if plain_name(path).lower().endswith((".parquet", ".pq")):
            return _from_frame(_parquet(file.read(), path), str(path), keys)
        return read_delimited(file, str(path), keys, columns)


def _parquet(content: bytes, path: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(BytesIO(content), dtype_backend="pyarrow")
    except pa.ArrowException as error:
        raise UserError(f"{path}: not a sound Parquet file ({error}). Export it again.") from None


def _from_frame(frame: pd.DataFrame, origin: str, keys: Collection[str]) -> Table:
    names = [str(name).strip(PADDING) for name in frame.columns]
    columns = by_name(names, [as_cells(cells) for _, cells in frame.items()], origin)
    # An index is a column only when it is asked for: it would otherwise become a feature.
    levels = {str(name): level for level, name in enumerate(frame.index.names) if name is not None}
    for key in keys:
        if not find_name(key, columns) and (name := find_name(key, levels)):
            columns[name] = as_cells(frame.index.get_level_values(levels[name]))
    return Table(origin, columns)
