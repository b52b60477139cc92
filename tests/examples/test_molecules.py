"""The quick form learns both properties of molecules that it has not seen."""

import pytest
from examples.molecules.__main__ import main


@pytest.mark.tensorflow
def test_the_quick_form_learns_logp_and_acids():
    # The mean logP is off by 1.06, and the commoner answer on acids is right 56 times in 100.
    found = main(quick=True)
    assert found["rmse"] < 0.6
    assert found["accuracy"] > 0.8
