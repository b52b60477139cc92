import keras
import numpy as np
import pytest
from keras import ops

from ruleweave_keras.cnn import CNN
from ruleweave_keras.convolution import halving_by_patches, shifted


@pytest.mark.parametrize("shape", [(6, 8, 1), (7, 4, 3), (1, 5, 2)])
def test_patches_times_a_matrix_are_a_convolution_of_stride_two(shape):
    random = np.random.default_rng(0)
    images = random.normal(size=(2, *shape)).astype(np.float32)
    kernel = random.normal(size=(4, 4, shape[2], 5)).astype(np.float32)
    wanted = ops.conv(images, kernel, strides=2, padding="same")
    np.testing.assert_allclose(halving_by_patches(images, kernel), wanted, atol=1e-4)


def test_each_image_is_moved_whole_and_by_no_more_than_its_share():
    images = np.zeros((400, 10, 20, 2), np.float32)
    images[:, 5, 9] = 1, 2
    moved = ops.convert_to_numpy(shifted(images, 0.1, keras.random.SeedGenerator(0)))
    image, y, x = np.nonzero(moved[..., 0])
    assert image.tolist() == [*range(400)]
    assert (moved[..., 1] == 2 * moved[..., 0]).all()
    assert {*zip(y, x, strict=True)} == {(y, x) for y in (4, 5, 6) for x in range(7, 12)}


def test_many_images_are_predicted_a_few_at_a_time_and_the_same(monkeypatch):
    rows = np.random.default_rng(0).normal(size=(70, 64 * 64)).astype(np.float32)
    cnn, counts, outputs = CNN(3, shape=(64, 64), filters=2), [], CNN._outputs
    alone = np.vstack([cnn(rows[start : start + 10]) for start in range(0, 70, 10)])
    monkeypatch.setattr(CNN, "_outputs", lambda s, x: counts.append(x.shape[0]) or outputs(s, x))
    np.testing.assert_allclose(cnn(rows), alone, atol=1e-5)
    assert max(counts) == 32
