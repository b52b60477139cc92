"""Write LTNtorch's values and gradients for random formulas to `ltntorch_values.json`.

In an environment that has torch and LTNtorch:

    python plugins/ltn/tests/make_ltntorch_values.py

Each formula is built twice over: as text in the rule language, and as LTNtorch's objects.
"""

import json
import random
import re
from pathlib import Path

import ltn
import numpy as np
import torch
from ltn import fuzzy_ops as f

FORMULAS = 64
draw, numbers = random.Random(0), np.random.default_rng(0)


def tensor(*shape):
    return torch.tensor(numbers.normal(size=shape).round(2), dtype=torch.float32)


INPUTS = {name: tensor(rows, 2) for name, rows in zip("XYZUV", (3, 4, 2, 3, 3), strict=True)}
PREDICATES, FUNCTIONS = {"p": 1, "q": 2, "r": 3}, {"f": 1, "g": 2}
KERNELS = {name: tensor(2 * arity, 1) for name, arity in PREDICATES.items()}
KERNELS |= {name: tensor(2 * arity, 2) for name, arity in FUNCTIONS.items()}
CONSTANT = tensor(2).requires_grad_()


def operators(stable, forall_p, exists_p):
    """Return LTNtorch's operators under our names."""
    return {
        "negation": {"standard": f.NotStandard(), "godel": f.NotGodel()},
        "conjunction": {"product": f.AndProd(stable), "min": f.AndMin(), "lukasiewicz": f.AndLuk()},
        "disjunction": {
            "probabilistic_sum": f.OrProbSum(stable),
            "max": f.OrMax(),
            "lukasiewicz": f.OrLuk(),
        },
        "implication": {
            "reichenbach": f.ImpliesReichenbach(stable),
            "goguen": f.ImpliesGoguen(stable),
            "kleene_dienes": f.ImpliesKleeneDienes(),
            "godel": f.ImpliesGodel(),
            "lukasiewicz": f.ImpliesLuk(),
        },
        "forall": {
            "pmean_error": f.AggregPMeanError(forall_p, stable),
            "pmean": f.AggregPMean(forall_p, stable),
            "mean": f.AggregMean(),
            "min": f.AggregMin(),
        },
        "exists": {"pmean": f.AggregPMean(exists_p, stable), "mean": f.AggregMean()},
    }


def semantics(recommended):
    """Return our options, and LTNtorch's operator for each role."""
    stable, powers = recommended or draw.random() < 0.5, draw.choices([1, 2, 3, 6], k=2)
    table = operators(stable, *powers)
    names = {
        role: next(iter(it)) if recommended else draw.choice([*it]) for role, it in table.items()
    }
    chosen = {role: table[role][name] for role, name in names.items()}
    options = {"name": "product", **names}
    options["stable"] = stable and any(hasattr(each, "stable") for each in chosen.values())
    for role, p in zip(("forall", "exists"), powers, strict=True):
        options |= {f"{role}_p": p} if "pmean" in names[role] else {}
    return options, chosen


class Formulas:
    def __init__(self, chosen):
        self.chosen = chosen
        self.variables = {name: ltn.Variable(name, rows) for name, rows in INPUTS.items()}

    def call(self, name, wrapper, activation, arity, names):
        texts, values = zip(*(self.term(names) for _ in range(arity)), strict=True)
        symbol = wrapper(func=lambda *xs: activation(torch.cat(xs, dim=1) @ KERNELS[name]))
        return f"{name}({', '.join(texts)})", symbol(*values)

    def function(self, names):
        name = draw.choice([*FUNCTIONS])
        return self.call(name, ltn.Function, torch.tanh, FUNCTIONS[name], names)

    def term(self, names):
        if (roll := draw.random()) < 0.15:
            return self.function(names)
        name = draw.choice(names)
        return ("c", ltn.Constant(CONSTANT)) if roll < 0.4 else (name, self.variables[name])

    def atom(self, names):
        if draw.random() < 0.85:
            name = draw.choice([*PREDICATES])
            return self.call(name, ltn.Predicate, torch.sigmoid, PREDICATES[name], names)
        (left, a), (right, b) = self.function(names), self.term(names)
        equal = ltn.Predicate(func=lambda a, b: torch.exp(-torch.norm(a - b, dim=1)))
        return f"({left} = {right})", equal(a, b)

    def formula(self, depth, names):
        kinds = "~", "&", "|", "->", "<->", "forall", "exists", "forall", "exists"
        if not depth:
            return self.atom(names)
        if (kind := draw.choice(kinds)) in ("forall", "exists"):
            return self.quantified(kind, depth, names)
        left, a = self.formula(depth - 1, names)
        if kind == "~":
            return f"~{left}", ltn.Connective(self.chosen["negation"])(a)
        right, b = self.formula(draw.randrange(depth), names)
        both, either, implies = map(self.chosen.get, ("conjunction", "disjunction", "implication"))
        operator = {"&": both, "|": either, "->": implies, "<->": f.Equiv(both, implies)}[kind]
        return f"({left} {kind} {right})", ltn.Connective(operator)(a, b)

    def quantified(self, kind, depth, names):
        quantifier = ltn.Quantifier(self.chosen[kind], kind[0])
        if "U" not in names and draw.random() < 0.25:
            pair = ltn.diag(self.variables["U"], self.variables["V"])
            text, body = self.formula(depth - 1, [*names, *"UVUV"])
            if "diag_U_V" in body.free_vars:
                return f"({kind} U, V: {text})", quantifier(pair, body)
            ltn.undiag(*pair)
            return text, body
        text, body = self.formula(depth - 1, names)
        if not (free := [name for name in body.free_vars if name in "XYZ"]):
            return text, body
        bound, guard = draw.sample(free, draw.randint(1, min(2, len(free)))), {}
        if len(free) > 1 and draw.random() < 0.7:
            other, radius = draw.choice([x for x in free if x != bound[0]]), draw.choice([0.7, 1.6])
            sign = "->" if kind == "forall" else "&"
            text = f"distance({bound[0]}, {other}) < {radius} {sign} {text}"
            guard["cond_vars"] = [self.variables[bound[0]], self.variables[other]]
            guard["cond_fn"] = lambda a, b: torch.norm(a.value - b.value, dim=1) < radius
        found = quantifier([self.variables[name] for name in bound], body, **guard)
        return f"({kind} {', '.join(bound)}: {text})", found


def case(number):
    options, chosen = semantics(recommended := number % 4 == 0)
    text, truth = Formulas(chosen).formula(3, [*"XYZ"])
    found = {"formula": text, "semantics": options, "axes": "".join(truth.free_vars)}
    found["truth"] = truth.value.detach().double().numpy().round(7).tolist()
    if recommended and re.search(r"\bc\b", text):
        # Of the formula closed by "for all", by the constant. An empty guard makes it NaN.
        closed = chosen["forall"](truth.value.flatten(), dim=0) if truth.free_vars else truth.value
        (gradient,) = torch.autograd.grad(closed, CONSTANT)
        found |= {"gradient": gradient.tolist()} if gradient.isfinite().all() else {}
    return found


def plain(tensors):
    return {
        name: each.detach().double().numpy().round(2).tolist() for name, each in tensors.items()
    }


world = {"inputs": plain(INPUTS), "kernels": plain(KERNELS), "constants": plain({"c": CONSTANT})}
lines = ",\n".join(map(json.dumps, [world, *map(case, range(FORMULAS))]))
Path(__file__).with_name("ltntorch_values.json").write_text(f"[{lines}]\n")
