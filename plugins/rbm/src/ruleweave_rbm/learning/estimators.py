"""Machines over tables, as scikit-learn estimators."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from ruleweave import Graph, Limits, Schema, UserError
from ruleweave.errors import listing
from ruleweave.graph.targets import TargetOptions
from ruleweave.logic import Program, Theory, parse, typecheck
from ruleweave.logic.evidence import weigh_rules
from ruleweave.options import validated
from ruleweave_keras import TrainOptions
from ruleweave_keras.learner import rule_weights
from ruleweave_rbm.extraction import Extraction
from ruleweave_rbm.learning.frames import TABLE, class_column, filled, graph_of, originals_of
from ruleweave_rbm.learning.layout import Layout
from ruleweave_rbm.learning.learner import TableLearner
from ruleweave_rbm.learning.options import ObjectiveName, RBMOptions
from ruleweave_rbm.learning.row_rules import row_rule

_TRAINING = ("epochs", "batch_size", "learning_rate", "weight_decay")


class _Estimator(BaseEstimator):
    def __init__(
        self,
        rules: str | Theory | None = None,
        *,
        objective: ObjectiveName | None = None,
        strength: float | None = None,
        hidden: int = 32,
        bins: int = 8,
        epochs: int | None = None,
        batch_size: int | None = 64,
        learning_rate: float | None = None,
        weight_decay: float | None = None,
        limits: Limits | None = None,
        random_state: Any = 0,
    ) -> None:
        self.rules, self.objective, self.strength = rules, objective, strength
        self.hidden, self.bins, self.epochs, self.batch_size = hidden, bins, epochs, batch_size
        self.learning_rate, self.weight_decay = learning_rate, weight_decay
        self.limits, self.random_state = limits, random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def extract_rules(self, X: Any = None) -> Extraction:
        """Read the hidden units back as rules. Given some rows, also measure them there."""
        check_is_fitted(self)
        return self.model_.rules(None if X is None else self._graph(self._frame(X)))

    def _graph(self, frame: pd.DataFrame) -> Graph:
        fields = self.model_.layout.fields
        return graph_of(frame, {field.name for field in fields if field.kind == "class"})

    def _frame(self, rows: Any, reset: bool = False) -> pd.DataFrame:
        """Check some rows, and name their columns as at `fit`. An array's are x0, x1 and so on."""
        if not reset:
            check_is_fitted(self)
        framed = isinstance(rows, pd.DataFrame) and not rows.empty
        rows = validate_data(
            self, rows, reset=reset, skip_check_array=framed, ensure_all_finite="allow-nan"
        )
        numbered = [f"x{place}" for place in range(self.n_features_in_)]
        return pd.DataFrame(rows).set_axis(getattr(self, "feature_names_in_", numbered), axis=1)

    def _program(self, schema: Schema) -> Program:
        limits, rules = self.limits or Limits(), self.rules or Theory()
        theory = rules if isinstance(rules, Theory) else parse(rules, limits)
        program = typecheck(theory, schema, limits)
        if theory and not program.rules and not schema.targets:
            raise UserError("the rules only define new names. State something about a column.")
        for rule in (rule for rule in program.rules if rule.weight == "hard"):
            raise rule.span.error("an estimator guarantees no rule. Give a weight, or use `run`.")
        return program

    def _learn(
        self, graph: Graph, program: Program, weights: Mapping[str, float], objective: str
    ) -> None:
        own = {"hidden": self.hidden, "bins": self.bins, "strength": self.strength}
        owner = type(self).__name__
        options = validated(RBMOptions, {"objective": self.objective or objective, **own}, owner)
        seed = int(check_random_state(self.random_state).randint(2**31))
        settings = {key: getattr(self, key) for key in _TRAINING}
        train = validated(TrainOptions, {"seed": seed, **settings}, owner)
        used = (rule for rule in program.rules if rule.name in weights and options.strength != 0)
        rules = [replace(row_rule(rule, TABLE), weight=weights[rule.name]) for rule in used]
        inputs = [*graph.nodes[TABLE].columns]
        layout = Layout.of(graph, program.schema, TABLE, inputs, rules, options.bins)
        learner = TableLearner(graph, layout, rules, options, train, self.limits or Limits())
        self.curves_, self.model_ = dict(learner.fit(options.strength).curves), learner.model
        held = {name: weights[name] for name in learner.knowledge.rules}
        self.rule_weights_ = {rule.name: held.get(rule.name, 0.0) for rule in program.rules}
        if options.strength != 0 and (idle := [n for n in self.rule_weights_ if n not in held]):
            warnings.warn(
                f"Left out the rule(s) {listing(idle)}: each goes against the labels, does not "
                "mention what is predicted, or cannot apply to these columns.",
                stacklevel=3,
            )


class RBMClassifier(ClassifierMixin, _Estimator):
    """Predicts classes by an RBM's exact P(y | x), with some hidden units that start as rules.

    `X` is an array of numbers, or a DataFrame with columns of any kind, and may have blanks. Rules
    call the target by the name of the Series `y`, or else `target`. Those that the labels
    contradict are left out, with a warning. The other arguments are the keys of `model: rbm` and
    of `train:`.

    Attributes:
        model_: The trained `TableRBM`.
        curves_: Each term of the loss, by epoch.
        rule_weights_: The weight that each rule began with, by name; 0 if it was left out.
    """

    def fit(self, X: Any, y: Any) -> Self:
        frame, name = self._frame(X, reset=True), getattr(y, "name", None)
        name, y = name if isinstance(name, str) else "target", column_or_1d(y, warn=True)
        check_consistent_length(frame, y)
        check_classification_targets(y)
        if name in frame.columns:
            raise UserError(
                f"X has a column {name!r}, which is the target's name. Drop or rename it."
            )
        self.classes_, codes = np.unique(y, return_inverse=True)
        classes = class_column(self.classes_)
        self._order = classes.values.astype(np.int64)
        graph = graph_of(frame).with_column(TABLE, name, classes.take(codes))
        target = TargetOptions.model_validate({"name": f"{TABLE}.{name}", "type": classes.kind})
        program = self._program(Schema.of(graph, [target]))
        if self.rules and not any(rule.learned for rule in program.rules):
            raise UserError(f"no rule says anything about the target, whose name is {name!r}.")
        evidence = weigh_rules(program, graph, None, self.limits or Limits())
        self._learn(graph, program, rule_weights(program, evidence), "discriminative")
        return self

    def predict_proba(self, X: Any) -> Any:
        graph = self._graph(self._frame(X))
        (chances,) = self.model_.predict_graph(graph).values()
        return chances[:, self._order].astype(np.float64)

    def predict(self, X: Any) -> Any:
        chosen = self.predict_proba(X).argmax(axis=1)
        return self.classes_[chosen]


class RBMImputer(OneToOneFeatureMixin, TransformerMixin, _Estimator):
    """Fills each blank cell, in any column, with its likeliest class or its expected number.

    It takes what `RBMClassifier` does, and has the same attributes. Its rules may be about any
    columns. A DataFrame comes back as one.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        graph = graph_of(frame := self._frame(X, reset=True))
        for name, column in graph.nodes[TABLE].columns.items():
            if column.blank.all():
                raise UserError(f"the column {name!r} is blank in every row. Drop it.")
        program = self._program(Schema.of(graph))
        weights = {r.name: r.weight if isinstance(r.weight, float) else 1.0 for r in program.rules}
        self._learn(graph, program, weights, "pseudo_likelihood")
        self._originals = {n: originals_of(frame[n], graph.column(TABLE, n)) for n in frame}
        return self

    def transform(self, X: Any) -> Any:
        frame = self._frame(X)
        guesses = self.model_.fill(self._graph(frame))
        whole = {name: filled(frame[name], guesses[name], self._originals[name]) for name in frame}
        if isinstance(X, pd.DataFrame):
            return pd.DataFrame(whole).set_axis(X.columns, axis=1)
        return pd.DataFrame(whole).to_numpy(np.float64)
