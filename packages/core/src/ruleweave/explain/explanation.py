"""All that is found about one prediction."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ruleweave.display import shown_as
from ruleweave.experiment.task import Model
from ruleweave.explain.grounds import RuleGrounds, grounds
from ruleweave.explain.influences import Feature, Neighbour, features, neighbours
from ruleweave.explain.neighbourhood import neighbourhood
from ruleweave.explain.occlusion import Occluder
from ruleweave.explain.subject import Subject
from ruleweave.graph.graph import Graph
from ruleweave.graph.predictions import Predictions, changed, decide, unrepaired
from ruleweave.limits import Limits
from ruleweave.logic.typed import Program


@dataclass(frozen=True)
class Explanation:
    """Why a row has its prediction.

    Attributes:
        ends: For an edge, the ids of its source and target.
        prediction: The class or number, as in the predictions.
        probability: The model's probability for that class.
        repaired_from: The model's own answer, if hard rules changed it.
        rules: The rules that have a grounding for or against the prediction.
        baseline: The model's probability for the prediction, or its number, from the `nodes`
            around the row alone. Each neighbour's and feature's `without` compares with it.
        sampled: Whether there were too many of those nodes to use them all.
    """

    set: str
    id: str
    ends: Sequence[str]
    target: str
    prediction: str | float
    probability: float | None
    repaired_from: str | float | None
    rules: Sequence[RuleGrounds]
    baseline: float
    nodes: int
    sampled: bool
    neighbours: Sequence[Neighbour]
    features: Sequence[Feature]

    _repr_html_ = shown_as("explanation")

    def __repr__(self) -> str:
        fields = ("set", "id", "target", "prediction", "probability")
        return f"Explanation({', '.join(f'{name}={getattr(self, name)!r}' for name in fields)})"

    def as_dict(self) -> dict[str, Any]:
        """Return what `ruleweave explain --json` prints."""
        return asdict(self)


def explain(
    subject: Subject,
    model: Model,
    graph: Graph,
    program: Program,
    predictions: Predictions,
    limits: Limits,
    repaired_on: Graph | None = None,
) -> Explanation:
    """Explain one of the repaired `predictions` that a model gave for a graph.

    `repaired_on` is that graph with the held-out edges that repair read, if it read any.
    """
    target, row = subject.target, subject.row
    marks, whole = changed(target, predictions), predictions[target.key][[row]]
    own = float(unrepaired(target, {target.key: whole})[0])
    repaired = marks is not None and marks[row]
    answer = float(decide(target, predictions).values[row]) if repaired else own
    near = neighbourhood(subject, model, graph, whole, answer)
    occluder = Occluder(model, near, answer)
    ends = subject.nodes(graph) if target.set in graph.edges else []
    return Explanation(
        set=target.set,
        id=subject.id(graph),
        ends=[graph.nodes[name].ids[end] for name, end in ends],
        target=target.name,
        prediction=subject.spelled(answer),
        probability=None if target.kind == "number" else float(subject.output(whole, answer)[0]),
        repaired_from=subject.spelled(own) if repaired else None,
        rules=grounds(subject, repaired_on or graph, program, predictions, limits),
        baseline=float(subject.output(near.predicted, answer)[0]),
        nodes=sum(map(len, near.graph.nodes.values())),
        sampled=near.sampled,
        neighbours=neighbours(occluder),
        features=features(occluder, program.schema),
    )
