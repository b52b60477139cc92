"""The part-whole rule helps, and no label reaches it that the plain network lacks."""

import gzip

import numpy as np
import pytest
from examples.partof.__main__ import main
from examples.partof.images import Wholes, read_digits, split
from examples.partof.learning import batches
from examples.partof.logic import inputs


@pytest.fixture(scope="module")
def numbered():
    """Return the splits of 300 images, each filled with its number. Its digit is that, mod 10."""
    numbers = np.arange(300)
    return split(np.ones((300, 4, 4)) * numbers[:, None, None], numbers % 10, seed=0)


def test_half_of_each_split_is_spliced_from_two_digits_of_its_own(numbered):
    sources = [wholes.images[:, [0, -1], 0] for wholes in numbered]
    assert sum(len(np.unique(each)) for each in sources) == 300
    for wholes, each in zip(numbered, sources, strict=True):
        assert (wholes.pieces == each % 10).all()
        assert (wholes.is_digit == (each[:, 0] == each[:, 1])).all()
        assert wholes.is_digit.mean() == 0.5


def test_a_whole_is_the_sum_of_its_parts_and_each_has_its_own_label(numbered):
    given = inputs(numbered[0])
    assert (np.einsum("px,pij->xij", given["part_of"], given["P"]) == given["X"]).all()
    assert (given["P"].max(axis=(1, 2)) % 10 == given["label"]).all()


def test_the_labels_of_unlabelled_images_change_no_batch(numbered):
    images, pieces = numbered[2]
    scrambled = np.concatenate([pieces[:10], pieces[:9:-1]])
    one, other = (
        next(batches(Wholes(images, each), 10, seed=0, epochs=1).batch(50).as_numpy_iterator())
        for each in (pieces, scrambled)
    )
    np.testing.assert_equal(one, other)
    assert set(one["verdict"].ravel()) == {-1, 0, 1}


def test_mnist_is_read_at_half_size(tmp_path):
    pixels = np.zeros((2, 28, 28), np.uint8)
    pixels[1, 2, 4:6] = 255
    (tmp_path / "t10k-images-idx3-ubyte.gz").write_bytes(gzip.compress(bytes(16) + bytes(pixels)))
    (tmp_path / "t10k-labels-idx1-ubyte.gz").write_bytes(gzip.compress(bytes(8) + bytes([7, 2])))
    images, digits = read_digits(tmp_path)
    assert images[1, 1, 2] == images.sum() == 0.5
    assert digits.tolist() == [7, 2]


def test_the_rule_helps():
    right = main(quick=True)
    assert right["with"] > right["without"] + 0.02
    assert right["without"] > 0.6
