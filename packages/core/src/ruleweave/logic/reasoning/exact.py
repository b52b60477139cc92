"""The method `exact`: tables where they are small enough, and decision diagrams elsewhere."""

from dataclasses import replace

from ruleweave.limits import Limits
from ruleweave.logic.reasoning.compilation import compile_and_count
from ruleweave.logic.reasoning.elimination import Impossible, eliminate
from ruleweave.logic.reasoning.question import Answer, Question


def answer(question: Question, limits: Limits) -> Answer:
    """Tables suit weights that tie few atoms at a time, and diagrams suit logical structure."""
    try:
        if found := eliminate(question, limits.states):
            return found
    except Impossible:
        # Diagrams can name the statements at fault, and the weights would only be in their way.
        hard = [statement for statement in question.statements if statement.weight == "hard"]
        question = replace(question, statements=hard)
    return compile_and_count(question, limits)
