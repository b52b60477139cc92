"""Reasoning with rules alone: the questions that `infer` puts, and its `exact` method."""

from ruleweave.logic.reasoning.question import Answer, Question

__all__ = ["Answer", "Question"]
