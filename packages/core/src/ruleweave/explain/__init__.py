"""The groundings, neighbours and features behind one prediction, for any task's model."""

from ruleweave.explain.explanation import Explanation, explain
from ruleweave.explain.subject import Subject, find_subject

__all__ = ["Explanation", "Subject", "explain", "find_subject"]
