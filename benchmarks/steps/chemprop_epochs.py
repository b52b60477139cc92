"""Chemprop's epochs, with its featurisation cached and none of Lightning's overhead.

The way `loader` collates shuffled batches in each epoch, as `chemprop train` does. `collated`
makes the batches once, as ruleweave does.
"""

from collections.abc import Callable

import numpy as np
import torch
from chemprop import data, models, nn

from benchmarks.steps.molecule_case import BATCH, DEPTH, Molecules, measure


def make(case: Molecules) -> Callable[[], float]:
    pairs = zip(case.table["smiles"], case.table["label"], strict=True)
    dataset = data.MoleculeDataset(
        [data.MoleculeDatapoint.from_smi(smiles, np.array([label])) for smiles, label in pairs]
    )
    dataset.cache = True
    loader = data.build_dataloader(dataset, BATCH, num_workers=0)
    batches = loader if case.way == "loader" else [*loader]
    model = models.MPNN(
        nn.BondMessagePassing(d_h=case.hidden, depth=DEPTH),
        nn.SumAggregation(),
        nn.BinaryClassificationFFN(input_dim=case.hidden, hidden_dim=case.hidden),
    )
    optimizer = torch.optim.Adam(model.parameters(), 1e-3, fused=True)

    def step(batch: data.TrainingBatch) -> float:
        logits = model.predictor.train_step(model.fingerprint(batch.bmg))
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, batch.Y)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss.item()

    return lambda: float(np.mean([*map(step, batches)]))


measure(make)
