from ruleweave_testing import parametrize_with_checks


@parametrize_with_checks(
    "ruleweave-ltn", options={"logic": [{}, {"semantics": "product", "guard": False}]}
)
def test_conformance(check):
    check()
