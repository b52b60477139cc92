"""A finished `task: link`, in memory or read back from its folder."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ruleweave import Limits, UserError
from ruleweave.experiment import folder
from ruleweave.experiment.exporting import Export, Signature, write_export
from ruleweave.experiment.workflow import TaskRun
from ruleweave.io.results import check_replaceable, write_csv
from ruleweave_kg.facts.facts import Triple
from ruleweave_kg.facts.reading import read_facts
from ruleweave_kg.link import storing
from ruleweave_kg.link.account import LinkAccount
from ruleweave_kg.link.answers import NAMES, answer
from ruleweave_kg.link.model import LinkModel
from ruleweave_kg.link.questions import OPEN, Question, as_question, vocabularies
from ruleweave_kg.link.summary import print_summary

_PREDICTED = ["question", *NAMES, "score", "known", "unseen"]
_SETTLED = "settled_by"


class LinkRun(TaskRun):
    """A model of a knowledge base with its results. `rw.run` and `rw.load` give one."""

    def __repr__(self) -> str:
        return f"LinkRun({str(self.path) if self.path else ''!r}, test={self.metrics['test']})"

    @cached_property
    def facts(self) -> pd.DataFrame:
        """All the facts of the run, each with its `split`."""
        return storing.read_table(self.own_folder() / storing.FACTS)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """How each test fact ranks, as in `predictions.csv`."""
        return storing.read_table(self.own_folder() / folder.PREDICTIONS)

    @cached_property
    def model(self) -> LinkModel:
        """The embeddings, the rules and their mix. They are loaded on first use."""
        return storing.read_model(self.own_folder(), self.facts, Limits(**self.settings["limits"]))

    def ask(self, question: str | Sequence[Any], top: int = 10, new: bool = False) -> pd.DataFrame:
        """Return the best answers: `head`, `relation`, `tail`, `score`, and the split if `known`.

        Under hard rules, `settled_by` names the one that implies or excludes an answer.

        Args:
            question: `r(x, ?)`, `r(?, y)`, `?(x, y)` or `r(x, y)`; or (head, relation, tail), with
                `None` for what is asked.
            top: How many answers to give.
            new: Whether to leave out the facts that are in the data.
        """
        ids = as_question(question, self.model.facts).ids(self.model.facts)
        return answer(self.model, self._splits, np.array([ids]), top, new).reset_index(drop=True)

    def predict(
        self,
        data: Any,
        out: str | PathLike[str] | None = None,
        *,
        force: bool = False,
        top: int = 10,
    ) -> pd.DataFrame:
        """Score each triple of some data, and answer each that has a `?`.

        A row with a name that the model has not seen gets no score, and that name under `unseen`.

        Args:
            data: Triples, in any form that `data.train` takes.
            out: A CSV file to write.
            force: Whether to replace a file that holds anything but such predictions.
            top: How many answers to give for each `?`.
        """
        if out is not None and not force:
            check_replaceable(Path(out), _PREDICTED, [_SETTLED])
        if isinstance(data, str | PathLike) and Path(data).suffix.lower() in (".yaml", ".yml"):
            raise UserError(f"{data}: a run of `task: link` takes the file of triples itself.")
        questions = [Question(*each) for each in read_facts(data, beside=self.model.facts)]
        known = vocabularies(self.model.facts)
        ids, unseen = {}, {}
        for row, question in enumerate(questions):
            names = zip(question, known, strict=True)
            if strange := [name for name, each in names if name != "?" and name not in each]:
                unseen[row] = {**question._asdict(), "known": "", "unseen": strange[0]}
            else:
                ids[row] = question.ids(self.model.facts)
        found = answer(self.model, self._splits, np.array([*ids.values()], int).reshape(-1, 3), top)
        found = found.set_axis(np.array([*ids], int)[found.index]).assign(unseen="")
        found = pd.concat([found, pd.DataFrame.from_dict(unseen, "index")]).sort_index(
            kind="stable"
        )
        found["question"] = [str(questions[row]) for row in found.index]
        marks = {_SETTLED: found[_SETTLED].fillna("")} if self.model.hard else {}
        found = found[_PREDICTED].assign(**marks).reset_index(drop=True)
        if out is not None:
            with folder.beside(Path(out)) as scratch:
                write_csv(found, scratch / "new")
                (scratch / "new").replace(out)
        return found

    def explain(self, id: object, target: str | None = None, *, data: Any = None) -> LinkAccount:
        """Return the rules and facts behind a triple, or behind a question's best new answer.

        Args:
            id: What `ask` takes, or an `id` in the predictions.
            target: Not used by this task.
            data: Not used by this task.
        """
        if target is not None or data is not None:
            raise UserError(
                "a run of `task: link` explains from its own facts: give only the triple."
            )
        if str(id).isdecimal():
            if int(str(id)) >= len(self.predictions):
                raise UserError(f"the predictions have no id {id}. Give a fact, such as r(x, y).")
            id = [*self.predictions.loc[int(str(id)), NAMES]]
        question = as_question(id, self.model.facts)  # type: ignore[arg-type]
        found = self.ask(question, 1, new=OPEN in question.ids(self.model.facts))
        if found.empty:
            raise UserError(f"every answer to {question} is in the data.")
        return LinkAccount.of(self.model, Question(*found.loc[0, NAMES]), found.loc[0, "known"])

    def export(self, out: str | PathLike[str], *, network_only: bool = False) -> Export:
        """Write the embeddings and the training facts as a SavedModel, into a new folder.

        Args:
            out: The folder.
            network_only: Whether to accept the loss of the rules that predict, if there are any.
        """
        if self.settings["train"]["use"] == "rules":
            raise UserError(
                "this run predicts by rules alone, which search the facts, and TensorFlow cannot. "
                "Serve `run.predict`, or train with `train.use: embeddings`."
            )

        def write(into: Path) -> Sequence[Signature]:
            from ruleweave_kg.link import serving

            assert self.model.embeddings is not None
            return serving.export(self.model.embeddings, self.model.facts, into)

        return write_export(Path(out), write, self._lost(), network_only)

    def summarize(self) -> None:
        print_summary(self.metrics, self.path)

    def _lost(self) -> str | None:
        """Say what the embeddings lose without the rules, if those are hard or have any share."""
        if not self.model.hard and (self.model.rules is None or not self.model.shares.any()):
            return None
        lost = "The export has the embeddings, but not the rules, which search the facts."
        for split in ("test", "val"):
            if mrr := self.metrics[split].get("link", {}).get("mrr"):
                alone = self.metrics["alone"]["embeddings"][split]["link"]["mrr"]
                return f"{lost} The {split} MRR is {alone:.3f} without them, and {mrr:.3f} with."
        return lost

    @cached_property
    def _splits(self) -> Mapping[Triple, str]:
        return dict(
            zip(self.facts[NAMES].itertuples(False, None), self.facts["split"], strict=True)
        )
