"""What stands behind the score of one triple."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from ruleweave.display import shown_as
from ruleweave_kg.link.model import LinkModel
from ruleweave_kg.link.questions import Question
from ruleweave_kg.link.splits import among
from ruleweave_kg.mining.reason import Reason

_SPLITS = {"train": "training", "val": "validation", "test": "test"}


@dataclass(frozen=True)
class Side:
    """A triple as the answer to one question.

    Attributes:
        rank: Its place among the answers that are no training facts.
        parts: What the `rules` and the `embeddings` each give it.
        share: The rules' share of `score`.
    """

    question: str
    score: float
    rank: float
    parts: dict[str, float]
    share: float


@dataclass(frozen=True)
class LinkAccount:
    """A triple, its scores as a tail and as a head, and the best rules that conclude it.

    `known` is the split that holds it, if any. `settled_by` names a hard rule that implies the
    triple or, if it is `excluded`, that it would break. Such a triple has no `sides`, and nor has a
    fact that the model learned from.
    """

    triple: Question
    known: str
    sides: list[Side]
    rules: list[Reason]
    settled_by: str = ""
    excluded: bool = False

    _repr_html_ = shown_as("text")

    @classmethod
    def of(cls, model: LinkModel, triple: Question, known: str) -> Self:
        head, relation, tail = ids = triple.ids(model.facts)
        (truth,), (rule,) = model.hard.settle(np.array([ids])) if model.hard else ([1], [""])
        sides = []
        if not (rule or among(np.array([ids]), model.facts.triples)[0]):
            backwards = relation + model.known.relations
            sides.append(_side(model, triple._replace(tail="?"), head, relation, tail))
            sides.append(_side(model, triple._replace(head="?"), tail, backwards, head))
        reasons = model.rules.explain(*triple) if model.rules else []
        return cls(triple, known, sides, reasons, rule, bool(truth == 0))

    def as_dict(self) -> dict[str, Any]:
        return {
            **self.triple._asdict(),
            "known": self.known,
            **(
                {"settled_by": self.settled_by, "excluded": self.excluded}
                if self.settled_by
                else {}
            ),
            "sides": [*map(asdict, self.sides)],
            "rules": [*map(_plain, self.rules)],
        }

    def __str__(self) -> str:
        state = f"is a {_SPLITS[self.known]} fact" if self.known else "is not in the data"
        lines = [f"{self.triple} {state}."]
        if self.settled_by:
            verdict = (
                "excludes it, so it scores 0" if self.excluded else "implies it, so it scores 1"
            )
            lines.append(f"The hard rule {self.settled_by!r} {verdict}.")
        for side in self.sides:
            shares = {"rules": side.share, "embeddings": 1 - side.share}
            parts = (f"{shares[name]:.3g} × {v:.3f} from {name}" for name, v in side.parts.items())
            lines.append(
                f"For {side.question} it ranks {side.rank:,g} among the new answers, "
                f"with {side.score:.3f} = {' + '.join(parts)}."
            )
        reasons = [*map(str, self.rules)] or ["No rule concludes it."] * (not self.settled_by)
        return "\n\n".join(["\n".join(lines), *reasons])


def _plain(reason: Reason) -> dict[str, Any]:
    return {
        "rule": str(reason.rule),
        "confidence": reason.confidence,
        "facts": [*map(list, reason.facts)],
        "inferred": [{"fact": [*fact], **_plain(why)} for fact, why in reason.inferred.items()],
    }


def _side(model: LinkModel, question: Question, entity: int, relation: int, answer: int) -> Side:
    query = np.array([entity]), np.array([relation])
    scores = model.scores(*query)[0]
    rivals = np.delete(scores, [*model.known.cells(*query)[1], answer])
    rank = 1 + np.sum(rivals > scores[answer]) + np.sum(rivals == scores[answer]) / 2
    parts = {name: float(table[0, answer]) for name, table in model.parts(*query).items()}
    share = float(model.shares[relation])
    return Side(str(question), float(scores[answer]), float(rank), parts, share)
