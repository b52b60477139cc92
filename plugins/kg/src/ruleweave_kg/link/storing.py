"""The files of a run of `task: link`. Nothing is pickled."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pydantic import BaseModel

from ruleweave import Limits, UserError
from ruleweave.experiment import folder
from ruleweave.files import read_text
from ruleweave.io.results import read_csv, write_csv
from ruleweave.logic import parse
from ruleweave.logic.source import Source
from ruleweave_kg.facts.facts import Facts
from ruleweave_kg.link.answers import NAMES
from ruleweave_kg.link.experiment import GIVEN
from ruleweave_kg.link.guarantee import guarantee
from ruleweave_kg.link.model import LinkModel
from ruleweave_kg.mining.predictor import RulePredictor
from ruleweave_kg.mining.rules import Rules, read_rules

if TYPE_CHECKING:
    from ruleweave_kg.link.outcome import Outcome

FACTS, RULES = "facts.csv", "model.rules.txt"
_NUMBERS = {"id": np.int64, "score": np.float32, "tail_rank": float, "head_rank": float}


class _Schema(BaseModel):
    """The model's names in the order of their ids, its parts, and their mix."""

    entities: tuple[str, ...]
    relations: tuple[str, ...]
    parts: tuple[str, ...]
    shares: list[float]


def write_folder(outcome: "Outcome", into: Path) -> None:
    from ruleweave_kg.link.report import render  # A question should not wait for matplotlib.

    model = outcome.fit.kept.model
    names = {"entities": model.facts.entities, "relations": model.facts.relations}
    parts = model.names + ("hard",) * (model.hard is not None)
    schema = _Schema(**names, parts=parts, shares=model.shares.tolist())
    texts = {folder.SCHEMA: schema.model_dump_json(), folder.REPORT: render(outcome)}
    if theory := outcome.experiment.theory:
        texts[GIVEN] = f"{theory}\n"
    if model.rules is not None:
        texts[RULES] = str(Rules(tuple(model.rules.rules)))
    for name, text in texts.items():
        (into / name).write_text(text, encoding="utf-8")
    write_csv(outcome.facts, into / FACTS)
    write_csv(outcome.predictions, into / folder.PREDICTIONS)
    if model.embeddings is not None:
        model.embeddings.save(into / folder.MODEL)


def read_table(path: Path) -> pd.DataFrame:
    table = read_csv(path)
    try:
        table[NAMES]
        return table.astype({name: kind for name, kind in _NUMBERS.items() if name in table})
    except (KeyError, ValueError) as error:
        raise UserError(f"{path} is damaged: it is not as the run wrote it.") from error


def read_model(path: Path, table: pd.DataFrame, limits: Limits) -> LinkModel:
    """Restore the model of a run folder, given the contents of its `facts.csv`."""
    try:
        schema = _Schema.model_validate_json(read_text(path / folder.SCHEMA))
        names = schema.entities, schema.relations, schema.entities
        train = table[table["split"] == "train"]
        ids = [
            pd.Index(each).get_indexer(train[key]) for key, each in zip(NAMES, names, strict=True)
        ]
        facts = Facts(schema.entities, schema.relations, np.stack(ids, axis=1))
        shares = np.array(schema.shares, np.float32).reshape(2 * len(facts.relations))
    except (KeyError, ValueError) as error:
        raise UserError(f"{path} is damaged: {FACTS} and {folder.SCHEMA} do not agree.") from error
    embeddings = rules = hard = None
    if "embeddings" in schema.parts:
        from ruleweave_kg.embeddings.model import load_embeddings

        embeddings = load_embeddings(path / folder.MODEL)
    if "rules" in schema.parts:
        rules = RulePredictor(read_rules(path / RULES), facts)
    if "hard" in schema.parts:
        theory = parse(Source(read_text(path / GIVEN), str(path / GIVEN)), limits)
        hard = guarantee(theory, facts, limits)
    return LinkModel(facts, embeddings, rules, shares, hard)
