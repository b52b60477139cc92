from ruleweave_testing import parametrize_with_checks


@parametrize_with_checks("ruleweave-testing")
def test_conformance(check):
    check()
