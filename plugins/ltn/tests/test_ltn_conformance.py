from ruleweave_testing import parametrize_with_checks

SCHEDULED = {"name": "stable_product", "forall_p": {"start": 2, "end": 6, "steps": 10}}


@parametrize_with_checks(
    "ruleweave-ltn",
    options={"logic": [{}, {"semantics": SCHEDULED, "guard": False}]},
)
def test_conformance(check):
    check()
