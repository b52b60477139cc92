"""Checks for a `semantics`: a subclass of `Semantics`."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from itertools import product
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

from ruleweave.logic import Groups, Semantics, numpy_ops
from ruleweave.logic.semantics import pair_up
from ruleweave_testing.assertions import require, require_close, require_finite
from ruleweave_testing.subject import Subject

Values = NDArray[np.float32]

_SLACK = 1e-3  # Room for the epsilons that keep gradients finite.
_LEVELS = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9, 1], np.float32)
_SIZES = np.array([0, 1, 0, 3, 0])
"""Four rows in five groups: empty ones come first, between and last."""

_CONNECTIVES: dict[str, Callable[[Any, Any], Any]] = {
    "conjunction": lambda a, b: a * b,
    "disjunction": lambda a, b: a + b - a * b,
    "implication": lambda a, b: 1 - a + a * b,
    "equivalence": lambda a, b: a * b + (1 - a) * (1 - b),
}
"""Classical on 0 and 1, and the probability for independent operands in between."""
_COUNTS = ((0, None), (1, None), (2, None), (0, 0), (0, 1), (1, 1), (2, 3), (4, None))
_FEW_COUNTS = ((1, None), (1, 1))  # Each takes XLA about a second to compile.


def is_semantics(subject: Subject) -> None:
    """The target subclasses `ruleweave.logic.Semantics`, and is made as `cls(ops, **options)`."""
    target = subject.component.load()
    require(isinstance(target, type) and issubclass(target, Semantics), f"it is {target!r}.")
    require(_semantics(subject, np).ops is np, "it does not keep the `ops` that it is given.")


def truth_tables(subject: Subject) -> None:
    """On 0 and 1, each connective is the classical one."""
    _require_connectives(_semantics(subject), (0, 1))


def quantifier_tables(subject: Subject) -> None:
    """On 0 and 1, each quantifier is the classical one.

    Over an empty group, `exists` is 0 and `forall` is 1, but `segment_max` gives −inf there.
    With `averaging = True`, those two need be classical only where a group's rows agree.
    """
    _require_quantifiers(_semantics(subject), (0, 1))


def unit_range(subject: Subject) -> None:
    """Truth values in [0, 1] give truth values in [0, 1]. Clip sums, and guard each division."""
    for name, result in _everything(_semantics(subject), _cases(_LEVELS, 4)).items():
        outside = result[~((result >= -1e-6) & (result <= 1 + 1e-6))]
        require(not len(outside), f"{name} gave {outside[:1].tolist()}.")


def monotony(subject: Subject) -> None:
    """A truer operand never makes "and", "or", a quantifier or a consequence less true.

    It never makes its negation, or an implication of which it is the premise, more true.
    """
    cases = _cases(_LEVELS, 4)
    results = _everything(_semantics(subject), cases)
    falling = {("negation", 0), ("implication", 0)}
    for name in ("negation", "conjunction", "disjunction", "implication", "exists", "forall"):
        grid = results[name].reshape(-1, *[len(_LEVELS)] * len(cases))
        for operand in range(len(cases)):
            sign = -1 if (name, operand) in falling else 1
            worst = (sign * np.diff(grid, axis=1 + operand)).min()
            change = f"{'falls' if sign > 0 else 'rises'} by {-worst:.3g}"
            require(worst >= -1e-5, f"{name} {change} as operand {operand + 1} rises.")


def falling_penalty(subject: Subject) -> None:
    """`penalty` is finite from 0 to 1, never rises with truth, and is higher at 0 than at 1."""
    losses = np.asarray(_semantics(subject).penalty(_LEVELS))
    require_finite(losses, f"for the truths {_LEVELS}, the penalty")
    falling = (np.diff(losses) <= 1e-6).all() and losses[0] > losses[-1]
    require(falling, f"the truths {_LEVELS} cost {losses}.")


def exact_probability(subject: Subject) -> None:
    """With `exact = True`, each operator gives the probability for independent operands.

    For a fuzzy logic, leave `exact` false.
    """
    if not (semantics := _semantics(subject)).exact:
        pytest.skip("it is not exact")
    _require_connectives(semantics, _LEVELS)
    _require_quantifiers(semantics, _LEVELS)


def keras_matches_numpy(subject: Subject) -> None:
    """It gives the same values in a step compiled by XLA as on NumPy.

    Compute with `self.ops` and arithmetic alone, and use `self.ops.where` in place of `if`.
    """
    found, _ = _on_keras(subject, xla=True)
    results = _everything(_semantics(subject), _cases(_LEVELS, 4), with_penalty=True)
    ends = np.cumsum([len(result) for result in results.values()])
    for (name, wanted), rows in zip(results.items(), np.split(found, ends[:-1]), strict=True):
        require_close(rows, wanted, f"on Keras, {name}", _SLACK)


def finite_gradients(subject: Subject) -> None:
    """Gradients are finite everywhere, at 0 and 1 too, or training ends in NaN.

    Keep the operand of a root, logarithm or division away from 0, even in the branch of a `where`
    that is not taken.
    """
    cases, (_, gradients) = _cases(_LEVELS, 4), _on_keras(subject, xla=False)
    bad = cases[:, ~np.isfinite(gradients["the input"]).all(axis=0)]
    require(not bad.size, f"a gradient is not finite for the operands {bad.T[:1].round(2)}.")


def _semantics(subject: Subject, ops: Any = numpy_ops) -> Semantics:
    semantics: Semantics = subject.component.load()(ops, **dict(subject.options))
    return semantics


def _cases(levels: Any, operands: int) -> Values:
    """Return every combination of levels, as [operands, cases]."""
    return np.array([*product(levels, repeat=operands)], np.float32).T


def _groups() -> Groups:
    ids = np.repeat(np.arange(len(_SIZES), dtype=np.int32), _SIZES)
    return Groups(ids, len(_SIZES), pair_up(_SIZES))


def _quantified(semantics: Semantics, rows: Any, bounds: Sequence[Any]) -> dict[str, Any]:
    groups = _groups()
    counts = {f"between{count}": semantics.between(rows, groups, *count) for count in bounds}
    exists, forall = semantics.exists(rows, groups), semantics.forall(rows, groups)
    return {"exists": exists, "forall": forall, **counts}


def _everything(semantics: Semantics, rows: Any, with_penalty: bool = False) -> dict[str, Any]:
    a, b = rows[:1], rows[1:2]
    results = {name: getattr(semantics, name)(a, b) for name in _CONNECTIVES}
    results |= {"negation": semantics.negation(a), **_quantified(semantics, rows, _FEW_COUNTS)}
    return results | ({"penalty": semantics.penalty(a)} if with_penalty else {})


def _require_connectives(semantics: Semantics, levels: Any) -> None:
    for a, b in _cases(levels, 2).T[..., None, None]:
        require_close(semantics.negation(a), 1 - a, f"negation({a.item():g})", _SLACK)
        for name, wanted in _CONNECTIVES.items():
            what = f"{name}({a.item():g}, {b.item():g})"
            require_close(getattr(semantics, name)(a, b), wanted(a, b), what, _SLACK)


def _require_quantifiers(semantics: Semantics, levels: Any) -> None:
    rows, worlds = _cases(levels, 4), _cases((0, 1), 4)
    chances = np.where(worlds[:, :, None], rows[:, None], 1 - rows[:, None]).prod(axis=0)
    member = np.arange(len(_SIZES))[:, None] == _groups().ids
    holding = member @ worlds
    truths = {"exists": holding > 0, "forall": holding == _SIZES[:, None]}
    for least, most in _COUNTS:
        at_most = holding <= (np.inf if most is None else most)
        truths[f"between{least, most}"] = (holding >= least) & at_most
    for name, found in _quantified(semantics, rows, _COUNTS).items():
        wanted = truths[name] @ chances
        require(found.shape == wanted.shape, f"{name} gave {found.shape}, not [groups, cases].")
        wrong = ~np.isclose(found, wanted, rtol=0, atol=_SLACK)
        if semantics.averaging and not semantics.exact and name in ("exists", "forall"):
            wrong &= (member @ rows == 0) | (member @ rows == _SIZES[:, None])
        for group, case in np.argwhere(wrong)[:1]:
            raise AssertionError(
                f"{name} over the group {rows[member[group], case]} is {found[group, case]:.4g}, "
                f"not {wanted[group, case]:.4g}."
            )


def _on_keras(subject: Subject, xla: bool) -> tuple[Values, dict[str, Values]]:
    if not find_spec("keras"):
        pytest.skip("Keras is not installed")
    from keras import ops

    from ruleweave_testing.backend import differentiate

    def stacked(rows: Any, _: Any) -> Any:
        results = _everything(_semantics(subject, ops), rows, with_penalty=True)
        return ops.concatenate([*results.values()], axis=0)

    return differentiate(stacked, _cases(_LEVELS, 4), xla=xla)


CHECKS = (
    is_semantics,
    truth_tables,
    quantifier_tables,
    unit_range,
    monotony,
    falling_penalty,
    exact_probability,
    keras_matches_numpy,
    finite_gradients,
)
