"""The options of each family of semantics: which operators it uses. Keras is not imported here."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, PositiveInt, Tag, model_validator

from ruleweave import Options, UserError
from ruleweave_ltn.connectives import STABLE

Exponent = Annotated[float, Field(ge=1)]

Conjunction = Literal["min", "product", "lukasiewicz"]
Disjunction = Literal["max", "probabilistic_sum", "lukasiewicz"]
Implication = Literal["kleene_dienes", "godel", "reichenbach", "goguen", "lukasiewicz"]
Universal = Literal["min", "product", "lukasiewicz", "mean", "pmean", "pmean_error"]
Existential = Literal["max", "probabilistic_sum", "lukasiewicz", "mean", "pmean", "pmean_error"]
Penalty = Literal["log", "linear"]

POWER_MEANS = ("pmean", "pmean_error", "log_mean_exp")
MEANS = ("mean", *POWER_MEANS)


class Schedule(Options):
    """A p that moves in a straight line as training goes on, and then stays."""

    start: Exponent
    end: Exponent
    steps: PositiveInt
    """The training steps that it takes."""


def _form(p: Any) -> str:
    return "schedule" if isinstance(p, Mapping | Schedule) else "number"


Power = Annotated[
    Annotated[Exponent, Tag("number")] | Annotated[Schedule, Tag("schedule")], Discriminator(_form)
]


class FamilyOptions(Options):
    """What every family has."""

    forall: str
    exists: str
    forall_p: Power | None = None
    """The exponent of a power mean under `forall`, by default 2."""
    exists_p: Power | None = None
    """The exponent of a power mean under `exists`, by default 2."""
    stable: bool = False
    """Whether operands are kept 0.0001 away from where their gradient would vanish."""

    @model_validator(mode="after")
    def _has_no_idle_option(self) -> Self:
        for quantifier in ("forall", "exists"):
            name = getattr(self, quantifier)
            if getattr(self, f"{quantifier}_p") and name not in POWER_MEANS:
                raise UserError(
                    f"{quantifier}_p is for a power mean, but {quantifier} is {name!r}."
                )
        if self.stable and not any(name in STABLE for _, name in self if isinstance(name, str)):
            raise UserError("none of these operators has a stable form. Set `stable` to false.")
        return self


class ProductOptions(FamilyOptions):
    """Product logic. The other fuzzy families differ in their defaults alone."""

    negation: Literal["standard", "godel"] = "standard"
    conjunction: Conjunction = "product"
    disjunction: Disjunction = "probabilistic_sum"
    implication: Implication = "reichenbach"
    forall: Universal = "product"
    exists: Existential = "probabilistic_sum"
    penalty: Penalty = "log"
    """The loss of a truth t: −log t, or 1 − t."""


class StableProductOptions(ProductOptions):
    """The configuration that the authors of Logic Tensor Networks recommend."""

    forall: Universal = "pmean_error"
    exists: Existential = "pmean"
    stable: bool = True
    penalty: Penalty = "linear"


class GodelOptions(ProductOptions):
    """Gödel logic."""

    conjunction: Conjunction = "min"
    disjunction: Disjunction = "max"
    implication: Implication = "godel"
    forall: Universal = "min"
    exists: Existential = "max"
    penalty: Penalty = "linear"


class LukasiewiczOptions(ProductOptions):
    """Łukasiewicz logic."""

    conjunction: Conjunction = "lukasiewicz"
    disjunction: Disjunction = "lukasiewicz"
    implication: Implication = "lukasiewicz"
    forall: Universal = "lukasiewicz"
    exists: Existential = "lukasiewicz"
    penalty: Penalty = "linear"


class LogOptions(FamilyOptions):
    """Product logic on the logarithms of truth values."""

    disjunction: Literal["probabilistic_sum", "max"] = "probabilistic_sum"
    forall: Literal["mean", "log_prod", "min"] = "mean"
    exists: Literal["log_mean_exp", "max"] = "log_mean_exp"

    @model_validator(mode="after")
    def _is_stable_under_log_prod_alone(self) -> Self:
        if self.stable and self.forall != "log_prod":
            raise UserError("in log space, only `forall: log_prod` has a stable form.")
        return self
