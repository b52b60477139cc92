import ruleweave as rw

NAMES = """
    convert energy logic plugins problems workers
    run load check read resumable solve solve_all as_column as_nodes load_table
    Run Check Explanation Export Report UserError Limits Options DataPath
    Graph NodeSet EdgeSet Column Split Schema Sample Sampler Table NodeTable
"""


def test_the_public_names_are_these_and_each_imports():
    assert {name for name in rw.__all__ if getattr(rw, name)} == {*NAMES.split()}
