"""Finding numbers, names and classes in a vocabulary, with no table to initialise."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from ruleweave_keras.tensors import Tensor

_LARGEST = 2**63 - 1
_PAST_ALPHABETS = 0x30000
_NEEDLESS_ZEROS = r"^(-?(?:0|[1-9]\d{0,14}))(?:\.0+|(\.\d*[1-9])0+)$"


def find_numbers(values: Tensor, known: NDArray[Any]) -> Tensor:
    """Return the first place of each int64 in `known`, or -1."""
    ordered, places = np.unique(np.asarray(known, np.int64), return_index=True)
    ordered = tf.constant(np.append(ordered, _LARGEST))
    nearest = tf.searchsorted(ordered, values)
    places = tf.gather(np.append(places, -1).astype(np.int32), nearest)
    return tf.where(tf.gather(ordered, nearest) == values, places, -1)


def find_names(
    text: Tensor, known: Sequence[str], key: Callable[[Tensor], Tensor] = tf.identity
) -> Tensor:
    """Return the first place of each string in `known`, or -1. Fingerprints stand for them."""
    with tf.init_scope():
        prints = tf.strings.to_hash_bucket_fast(key(tf.constant(known, tf.string)), _LARGEST)
    return find_numbers(tf.strings.to_hash_bucket_fast(key(text), _LARGEST), prints.numpy())


def find_labels(text: Tensor, known: Sequence[str]) -> Tensor:
    """Do as `find_names`, but take the spellings that share a `label_key` for one.

    TensorFlow cannot normalise Unicode. So each character that folds to some of those in `known`
    is listed with them, and any other, which could match nothing, becomes NUL.
    """
    alphabet = set(_folded("".join(known) + " -.0"))
    pieces = {ord(letter): letter for letter in alphabet}
    pieces |= {code: folded for code, folded in _foldings().items() if alphabet.issuperset(folded)}

    def key(words: Tensor) -> Tensor:
        splits, codes = tf.raw_ops.UnicodeDecode(input=words, input_encoding="UTF-8")
        places = find_numbers(tf.cast(codes, tf.int64), np.array([*pieces]))
        owners = tf.searchsorted(splits[1:], tf.range(splits[-1]), side="right")
        letters = tf.gather(["\0", *pieces.values()], places + 1)
        words = tf.strings.unsorted_segment_join(letters, owners, tf.size(words))
        words = tf.strings.regex_replace(tf.strings.strip(words), " +", " ")
        words = tf.strings.regex_replace(words, _NEEDLESS_ZEROS, r"\1\2")
        return tf.where(words == "-0", "0", words)

    words, places = tf.unique(text)
    return tf.gather(find_names(words, known, key), places)


def _folded(text: str) -> str:
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return "".join(" " if letter.isspace() else letter for letter in folded)


@cache
def _foldings() -> dict[int, str]:
    letters = map(chr, range(_PAST_ALPHABETS))
    odd = (c for c in letters if c.isspace() or unicodedata.normalize("NFKD", c.casefold()) != c)
    return {ord(letter): _folded(letter) for letter in odd}
