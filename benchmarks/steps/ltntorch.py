"""LTNtorch, on "linked nodes share a class". The softmax is taken once a node in every way.

`guarded` quantifies over all pairs of nodes, with the edges as a guard. The diagonal ways pair the
two ends of each edge by hand. `+ids` looks each node and class up in a predicate. `+chances` ranges
over the looked-up chances themselves, so no predicate has work to do. `+dot` drops the implication
and the class variable too, for one predicate that is the rule's probability worked out by hand.
"""

from collections.abc import Callable

import ltn
import torch
from ltn import fuzzy_ops

from benchmarks.steps.case import Case, measure

implies = ltn.Connective(fuzzy_ops.ImpliesReichenbach())
forall = ltn.Quantifier(fuzzy_ops.AggregPMeanError(), quantifier="f")


def make(case: Case) -> Callable[[], float]:
    logits = torch.tensor(case.features, requires_grad=True)
    senders, receivers = torch.tensor(case.edges).long()
    nodes, classes = (torch.arange(size) for size in logits.shape)
    if case.way == "guarded":
        linked = torch.zeros(len(nodes), len(nodes), dtype=torch.bool)
        linked[senders, receivers] = True

    def by_ids(chances: torch.Tensor) -> ltn.LTNObject:
        topic = ltn.Predicate(func=lambda x, c: chances[x[:, 0].long(), c[:, 0].long()])
        ends = (nodes, nodes) if case.way == "guarded" else (senders, receivers)
        x, y, c = map(ltn.Variable, "xyc", (*ends, classes))
        if case.way != "guarded":
            return forall([*ltn.diag(x, y), c], implies(topic(x, c), topic(y, c)))
        return forall(
            [x, y, c],
            implies(topic(x, c), topic(y, c)),
            cond_vars=[x, y],
            cond_fn=lambda x, y: linked[x.value[:, 0].long(), y.value[:, 0].long()],
        )

    def by_chances(chances: torch.Tensor) -> ltn.LTNObject:
        holds = ltn.Predicate(func=lambda x: x)
        ends = (chances.index_select(0, end).reshape(-1, 1) for end in (senders, receivers))
        x, y = ltn.diag(*map(ltn.Variable, "xy", ends))
        return forall([x, y], implies(holds(x), holds(y)))

    def by_dot(chances: torch.Tensor) -> ltn.LTNObject:
        same = ltn.Predicate(func=lambda x, y: (x * y).sum(dim=1))
        ends = (chances.index_select(0, end) for end in (senders, receivers))
        x, y = ltn.diag(*map(ltn.Variable, "xy", ends))
        return forall([x, y], same(x, y))

    rule = {"diagonal+chances": by_chances, "diagonal+dot": by_dot}.get(case.way, by_ids)

    def step() -> float:
        loss = 1 - rule(logits.softmax(dim=1)).value
        torch.autograd.grad(loss, logits)
        return loss.item()

    return step


measure(make)
