from pathlib import Path

from ruleweave_testing import parametrize_with_checks

REVIEWS = {"path": Path(__file__).with_name("reviews.csv"), "id": "id", "split": "split"}


@parametrize_with_checks("ruleweave-text", options={"text": REVIEWS})
def test_conformance(check):
    check()
