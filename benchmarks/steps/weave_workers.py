"""One of two workers, on a core of its own. For one worker's figures, the chief works alone."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import ruleweave as rw
from benchmarks import communities
from ruleweave.__main__ import collect_rarely
from ruleweave.experiment.dataset import prepare
from ruleweave.experiment.document import Document
from ruleweave.experiment.experiment import load_experiment
from ruleweave.experiment.training import job_of
from ruleweave.workers import Team
from ruleweave.workers.cluster import Cluster

ROUNDS, FACTS = 4, 20 * 512


def times(team: Team, data: Path, generated: str) -> dict[str, Any]:
    sampled = communities.experiment(Path(generated)) | {"rules": [], "train": {"fanout": 10}}
    molecules = {"data": {"format": "tu", "path": data / "MUTAG"}, "predict": "graph.label"}
    wide = {"model": {"name": "sage", "hidden": 256}}
    makers = {
        "GCN on samples, 1,024 labels": partial(_predicting, sampled),
        "SAGE of width 256, the same": partial(_predicting, sampled | wide),
        "ComplEx on WN18RR, 512 facts": partial(_linking, data / "wn18rr/train.txt.gz"),
        "GIN on MUTAG, 32 graphs": partial(
            _predicting, molecules | {"model": "gin", "train": {"batch_size": 32}}
        ),
    }
    vectors = (np.ones(size, np.float32) for size in (1, 25_000, 250_000, 2_500_000))
    sums = [(each.nbytes, _seconds(partial(team.total, each), 21)) for each in vectors]
    return {"sums": sums, "jobs": {name: _steps(team, make) for name, make in makers.items()}}


def _steps(team: Team, make: Callable[[], Any]) -> dict[str, float]:
    """Time epochs alone and shared by turns, and then a step's exchanges with no work between."""
    shared, own = make(), []
    team.chiefs(lambda: own.append(make()))
    found = np.median([*_turns(team, own, shared)][1:], axis=0)
    with patch.object(team, "total", wraps=team.total) as total:
        shared.epoch()
    vectors = [call.args[0] for call in total.call_args_list]
    sizes = (sum(each.nbytes for each in vectors if each.dtype == kind) for kind in ("f4", "i8"))
    exchange = _seconds(lambda: [*map(team.total, vectors)], ROUNDS)
    totals = dict(zip(("dense", "rows"), sizes, strict=True), exchange=exchange, calls=len(vectors))
    return {"alone": found[0], "shared": found[1]} | {
        k: v / shared.steps for k, v in totals.items()
    }


def _turns(team: Team, own: list[Any], shared: Any) -> Iterator[tuple[float, float]]:
    for _ in range(ROUNDS + 1):
        alone = team.chiefs(lambda: _seconds(own[0].epoch) / own[0].steps)
        yield alone, _seconds(shared.epoch) / shared.steps


def _seconds(work: Callable[[], Any], repeats: int = 1) -> float:
    spans = []
    for _ in range(repeats):
        began = perf_counter()
        work()
        spans.append(perf_counter() - began)
    return median(spans)


def _predicting(settings: dict[str, Any]) -> Any:
    from ruleweave_keras.sampled.fitting import fitting_for
    from ruleweave_keras.search import predictor

    experiment = load_experiment(Document.of(settings))
    job = job_of(experiment, prepare(experiment))
    return fitting_for(job, predictor(job)).trainer


def _linking(path: Path) -> Any:
    """Some of the facts make an epoch short. The table has a row for every entity."""
    from ruleweave_kg.embeddings.training import Training

    facts = pd.read_csv(path, sep="\t", header=None, dtype=str)
    (ends, entities), (kinds, relations) = (facts[at].stack().factorize() for at in ([0, 2], [1]))
    triples = np.column_stack([ends[::2], kinds, ends[1::2]])
    return Training(triples[:FACTS], len(entities), len(relations)).trainer


if __name__ == "__main__":
    cluster, cores = Cluster.from_environment(), sorted(os.sched_getaffinity(0))
    assert cluster is not None
    os.sched_setaffinity(0, {cores[cluster.index % len(cores)]})
    collect_rarely()
    with rw.workers.joined() as workers:
        print(json.dumps(times(workers, Path(sys.argv[1]), sys.argv[2])))
