"""LTNtorch, on digit addition, with the network of ruleweave's `cnn` and no augmentation.

The formula is that of the LTN paper: for all (x, y, n), there are a and b with a + b = n such that
digit(x, a) and digit(y, b). With `predicate`, the network is inside `digit`, as in the paper's
example, so it sees each image once for each class. With `hoisted`, it runs once before the formula,
whose variables range over its outputs. `+compiled` puts it through `torch.compile`.
"""

from collections.abc import Callable

import ltn
import torch
from ltn import fuzzy_ops
from torch import nn

from benchmarks.steps.case import Case, measure

PAIRS = 30

both = ltn.Connective(fuzzy_ops.AndProd())
exists = ltn.Quantifier(fuzzy_ops.AggregPMean(p=1), quantifier="e")  # At 2, it may collapse.
forall = ltn.Quantifier(fuzzy_ops.AggregPMeanError(p=2), quantifier="f")


class Network(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        filters = hidden // 8
        first, second = nn.Conv2d(1, filters, 4, 2, 1), nn.Conv2d(filters, 2 * filters, 4, 2, 1)
        self.convolve = nn.Sequential(first, nn.ReLU(True), second, nn.ReLU(True))
        self.decide = nn.Sequential(
            nn.Linear(7 * 7 * 2 * filters, hidden),
            nn.ReLU(True),
            nn.Dropout(0.2),
            nn.Linear(hidden, 10),
        )

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        # Channels lie last in memory, which is the faster layout on a CPU.
        states = self.convolve(images[..., None].permute(0, 3, 1, 2))
        return self.decide(states.permute(0, 2, 3, 1).flatten(1)).softmax(dim=1)


def make(case: Case) -> Callable[[], float]:
    torch.set_flush_denormal(True)
    pixels, ends = torch.tensor(case.features).float(), torch.tensor(case.edges)
    pixels, totals = (pixels - pixels.mean()) / pixels.std(), torch.tensor(case.labels)[ends].sum(0)
    batches = [(pixels[ends[:, r]], totals[r]) for r in torch.arange(len(totals)).split(PAIRS)]
    model = Network(case.hidden).to(memory_format=torch.channels_last)
    optimizer = torch.optim.Adam(model.parameters(), 0.001, fused=True)
    network = torch.compile(model) if "compiled" in case.way else model
    hoisted = "hoisted" in case.way
    digit = ltn.Predicate(func=lambda x, d: (x if hoisted else network(x)).gather(1, d)[:, 0])
    a, b = (ltn.Variable(name, torch.arange(10)) for name in "ab")

    def epoch() -> float:
        for images, total in batches:
            optimizer.zero_grad()
            sides = network(images.flatten(0, 1)).chunk(2) if hoisted else images
            x, y, n = ltn.diag(*map(ltn.Variable, "xyn", (*sides, total)))
            added = exists(
                [a, b],
                both(digit(x, a), digit(y, b)),
                cond_vars=[a, b, n],
                cond_fn=lambda a, b, n: a.value + b.value == n.value,
            )
            loss = 1 - forall([x, y, n], added).value
            loss.backward()
            optimizer.step()
        return loss.item()

    return epoch


measure(make)
