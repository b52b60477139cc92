from ruleweave_testing import parametrize_with_checks


@parametrize_with_checks("ruleweave-gnn", options={"mpnn": [{}, {"aggregation": "max"}]})
def test_conformance(check):
    check()
