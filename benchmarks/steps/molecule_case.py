"""What the libraries share on molecules: the table, the model's sizes and the clock."""

import json
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

DEPTH, BATCH, EPOCHS = 3, 64, 4


class Molecules(NamedTuple):
    """A `table` of `smiles` and a Boolean `label`, whose every row trains."""

    table: pd.DataFrame
    hidden: int
    way: str


def measure(make: Callable[[Molecules], Callable[[], float]]) -> None:
    """Print the time to the end of the first epoch, the least of later ones, and the last loss."""
    path, hidden, way = sys.argv[1:]
    ends = [time.perf_counter()]
    epoch = make(Molecules(pd.read_csv(path), int(hidden), way))
    for _ in range(1 + EPOCHS):
        loss = epoch()
        ends.append(time.perf_counter())
    first, *later = (end - start for start, end in pairwise(ends))
    print(json.dumps({"first": first, "epoch": min(later), "loss": loss}))
