"""The flat, named inputs of one signature, and checks on them that run when it is served."""

import keyword
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import tensorflow as tf

from ruleweave.experiment.exporting import Port
from ruleweave_keras.tensors import Tensor


class Feed:
    """Gives the inputs that a function asks for, and so learns the function's signature.

    Args:
        given: The tensors, by name. Without them, it gives placeholders.
    """

    def __init__(self, given: Mapping[str, Tensor] | None = None) -> None:
        self.given = given
        self.ports: dict[tuple[Any, ...], Port] = {}

    def take(
        self, name: str, dtype: str, holds: str, shape: Sequence[int | None] = (None,), **about: Any
    ) -> Tensor:
        """Return an input. `about` has the other fields of its `Port`."""
        if (key := (name, dtype, *about.values())) not in self.ports:
            name = identifier(name, [port.name for port in self.ports.values()])
            self.ports[key] = Port(name=name, dtype=dtype, shape=(*shape,), holds=holds, **about)
        if self.given is None:
            return tf.compat.v1.placeholder(dtype, shape)
        return self.given[self.ports[key].name]


def identifier(text: str, taken: Collection[str]) -> str:
    """Return a new name that TensorFlow keeps as it is: `Net Income` gives `net_income`."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    stem = "_".join(re.findall("[a-z0-9]+", plain.lower()))
    if not stem[:1].isalpha() or keyword.iskeyword(stem) or stem == "self":
        stem = f"column_{stem}".rstrip("_")
    name, number = stem, 1
    while name in taken:
        name = f"{stem}_{(number := number + 1)}"
    return name


def checked(value: Tensor, fine: Tensor, problem: str) -> Tensor:
    """Return `value`, or fail the request with `problem` unless all of `fine` is true."""
    words = problem.replace("'", "`")  # TensorFlow would put a backslash before each quote.
    with tf.control_dependencies([tf.raw_ops.Assert(condition=tf.reduce_all(fine), data=[words])]):
        return tf.nest.map_structure(tf.identity, value)
