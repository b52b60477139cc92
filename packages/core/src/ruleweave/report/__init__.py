"""`report.html`: one offline page on what the rules did for a model."""

from ruleweave.report.page import render

__all__ = ["render"]
