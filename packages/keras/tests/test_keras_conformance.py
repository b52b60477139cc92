import keras
import pytest

from ruleweave_testing import parametrize_with_checks


@parametrize_with_checks("ruleweave-keras", options={"predict": {"epochs": 3}})
def test_conformance(check):
    if check.subject.component.kind == "task" and keras.config.backend() != "tensorflow":
        pytest.skip("training needs TensorFlow")
    check()
