"""What can be learned from one set of facts: rules, and embeddings at each strength."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ruleweave.experiment.checkpoints import once
from ruleweave.experiment.task import Score, Trial
from ruleweave.logic.syntax import Iff, Implies, Statement, Theory
from ruleweave_kg.facts.facts import Facts
from ruleweave_kg.link.constraints import Constraint
from ruleweave_kg.link.experiment import LinkExperiment
from ruleweave_kg.link.grounding import ground_rules
from ruleweave_kg.link.mixing import PRIOR, SHARES
from ruleweave_kg.link.model import Known, LinkModel
from ruleweave_kg.mining.horn import horn_rule
from ruleweave_kg.mining.miner import mine
from ruleweave_kg.mining.predictor import RulePredictor
from ruleweave_kg.mining.rule import Rule
from ruleweave_kg.mining.table import fits
from ruleweave_kg.ranking import Ids

if TYPE_CHECKING:
    from ruleweave_kg.embeddings.model import Embeddings
    from ruleweave_kg.embeddings.training import Extra, Training
    from ruleweave_kg.embeddings.validation import Judge
    from ruleweave_kg.link.penalty import Penalty


class Learning:
    """Learns each part once, when it is first needed. `val` only stops the embeddings' training.

    Attributes:
        trained: The embeddings, and how their training went, by the strength of the rules.
    """

    def __init__(self, experiment: LinkExperiment, facts: Facts, val: Ids | None = None) -> None:
        self.experiment, self.facts, self.val = experiment, facts, val
        self.constraints = ground_rules(experiment.theory, facts, experiment.limits)
        self.trained: dict[float, tuple[Embeddings, Trial]] = {}

    def model(self, strength: float, given: bool) -> LinkModel:
        """Return a model whose embeddings had the rules at `strength`. If `given`, they predict."""
        use = self.experiment.options.use
        embeddings = None if use == "rules" else self.embed(strength)[0]
        found = [*self._mined, *self.given * given]
        predicting = use == "rules" or (use == "both" and found)
        rules = RulePredictor(found, self.facts) if predicting else None
        share = 0 if rules is None else 1 if embeddings is None else SHARES[PRIOR]
        shares = np.full(2 * len(self.facts.relations), share, np.float32)
        return LinkModel(self.facts, embeddings, rules, shares)

    def embed(self, strength: float) -> tuple["Embeddings", Trial]:
        if strength not in self.trained:
            training = self._regularized if strength else self._training(None)
            if strength:
                self._penalty.strength.assign(strength)
            title = f"rules at strength {strength:g}" if strength else "embeddings"
            history = training.run(self._judge(training), title)
            copy = type(training.model).from_config(training.model.get_config())
            copy.set_weights(training.model.get_weights())
            self.trained[strength] = (
                copy,
                Trial(strength, history.curves, history.epoch, history.score),
            )
        return self.trained[strength]

    @cached_property
    def teaching(self) -> list[Constraint]:
        """The rules that have something to tell the embeddings."""
        return [each for each in self.constraints if each.weight and each.open.any()]

    @cached_property
    def given(self) -> list[Rule]:
        """The user's rules that can conclude a triple by themselves."""
        if self.experiment.options.use == "embeddings":
            return []
        found = filter(None, map(horn_rule, _one_way(self.experiment.theory)))
        return [
            replace(rule, weight=rule.weight or 1.0) for rule in found if fits(rule, self.facts)
        ]

    @cached_property
    def _mined(self) -> list[Rule]:
        options = self.experiment.options
        if options.mining is None or options.use == "embeddings":
            return []
        return once(self._mine, list[Rule])

    def _mine(self) -> list[Rule]:
        options = self.experiment.options
        assert options.mining is not None
        seed = options.seed + options.mining.seed
        mined = mine(self.facts, **{**dict(options.mining), "seed": seed})
        if mined.interrupted:
            raise KeyboardInterrupt  # It ends only the search, and was meant for the whole run.
        return [*mined]

    @cached_property
    def _penalty(self) -> "Penalty":
        from ruleweave_kg.link.penalty import Penalty

        assert self.experiment.regularizer is not None
        semantics = self.experiment.regularizer.options.semantics
        return Penalty(self.teaching, Known(self.facts), semantics)

    @cached_property
    def _regularized(self) -> "Training":
        from ruleweave_kg.embeddings.training import Extra

        return self._training(Extra(self._penalty.terms, [self._penalty.layer]))

    def _judge(self, training: "Training") -> "Judge | None":
        """Of epochs that rank alike, prefer the later: ranks settle long before scores are sure."""
        from ruleweave_kg.embeddings.validation import by_rank

        if self.val is None:
            return None
        facts, trainer = self.facts, training.trainer
        judge = by_rank(self.val, facts.triples, len(facts.entities), len(facts.relations))

        def later(model: "Embeddings") -> Score:
            quality, loss = judge(model)
            earlier = int(trainer.optimizer.iterations) // trainer.steps - 1
            return Score(quality, loss - 1e-9 * earlier)

        return later

    def _training(self, extra: "Extra | None") -> "Training":
        from ruleweave_kg.embeddings.training import Training  # Rules alone need no TensorFlow.

        facts, experiment = self.facts, self.experiment
        sizes = len(facts.entities), len(facts.relations)
        return Training(
            facts.triples, *sizes, experiment.scorer, experiment.options, extra, experiment.limits
        )


def _one_way(theory: Theory) -> Iterator[Statement]:
    """Yield each statement, and an equivalence as its two implications."""
    for statement in theory.statements:
        if isinstance(both := statement.formula, Iff):
            yield replace(statement, formula=Implies(both.left, both.right))
            yield replace(statement, formula=Implies(both.right, both.left))
        else:
            yield statement
