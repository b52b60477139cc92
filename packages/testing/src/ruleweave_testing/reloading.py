"""Loading saved models in a second process, which has built none of them.

Importing Keras takes seconds, so one such process serves all the checks of a test session.
"""

import atexit
import json
import os
import subprocess
import sys
import traceback
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ruleweave.plugins import Component
from ruleweave_testing import samples


def predict_elsewhere(path: Path, kind: str, target: str) -> NDArray[np.float32]:
    """Load a model as `rw.load` does, and return its predictions for `samples.small()`."""
    process = _process()
    assert process.stdin is not None
    assert process.stdout is not None
    try:
        print(json.dumps([sys.path, str(path), kind, target]), file=process.stdin, flush=True)
        answer = json.loads(process.stdout.readline() or "null")
        if answer is None:
            raise AssertionError(f"the loading process ended with status {process.wait()}.")
    except BaseException:
        # After an interruption, its next answer would belong to this request.
        process.kill()
        _process.cache_clear()
        raise
    if isinstance(answer, str):
        raise AssertionError(f"a new process cannot use the saved model: {answer}")
    return np.array(answer, np.float32)


@cache
def _process() -> "subprocess.Popen[str]":
    import keras

    settings = {"KERAS_BACKEND": keras.config.backend(), "PYTHONPATH": os.pathsep.join(sys.path)}
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        # On the CPU, because the test process may hold all of an accelerator's memory.
        env={**os.environ, **settings, "CUDA_VISIBLE_DEVICES": "", "JAX_PLATFORMS": "cpu"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    atexit.register(process.communicate)
    return process


def _serve() -> None:
    from ruleweave_keras.task import load

    # A plugin's prints must not be taken for answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        sys.path[:], path, kind, target = json.loads(line)
        try:
            model = load(Path(path), [Component(kind, "saved", "", target)])
            (predicted,) = model.predict_graph(samples.small()).values()
            answer = predicted.tolist()
        except Exception as error:
            answer = "".join(traceback.format_exception_only(error))
            answer += f"It began with: {str(_first_cause(error))[:500]}" if error.__cause__ else ""
        print(json.dumps(answer), file=answers, flush=True)


def _first_cause(error: BaseException) -> BaseException:
    earlier = error.__cause__ or error.__context__
    return _first_cause(earlier) if earlier else error


if __name__ == "__main__":
    _serve()
