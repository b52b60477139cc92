import os

import pytest


@pytest.fixture(scope="session")
def compiled():
    """On JAX, compile a function once for a shape, where it would compile each operation."""
    if os.environ.get("KERAS_BACKEND") == "jax":
        return pytest.importorskip("jax").jit
    return lambda function: function
