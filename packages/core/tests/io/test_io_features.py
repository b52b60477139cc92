import pickle
import zipfile
from io import BytesIO

import numpy as np
import pytest
from scipy import sparse

from ruleweave.errors import UserError

MATRIX = np.array([[1, 0, 2], [0, 3, 0]])


def saved(save, *arrays, **named):
    file = BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def zipped(file, content):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("x.npy", content)


def csr(indices, width=3):
    parts = {"data": [1.0], "indices": indices, "indptr": [0, 1, 1], "shape": [2, width]}
    return saved(np.savez, format="csr", **parts)


HUGE = saved(
    np.lib.format.write_array_header_1_0,
    {"descr": "<f8", "fortran_order": False, "shape": (2, 10**12)},
)
SOUND = {
    "dense.NPY": saved(np.save, MATRIX),
    "dense.npz": saved(np.savez_compressed, MATRIX),
    "csr.npz": saved(sparse.save_npz, sparse.csr_matrix(MATRIX)),
    "coo.npz": saved(sparse.save_npz, sparse.coo_array(MATRIX)),
}
FAULTY = {
    "long.npy": (saved(np.save, MATRIX.T), "3 rows of features, but .* has 2"),
    "flat.npy": (saved(np.save, np.ones(2)), r"the shape is \(2,\)"),
    "text.npy": (saved(np.save, MATRIX.astype(str)), "Convert them to real numbers"),
    "nan.npy": (saved(np.save, [[1], [np.nan]]), r"row 1 \(for .*nodes.csv:3\)"),
    "large.npy": (saved(np.save, [[1e300], [1]]), "row 0 .* beyond float32"),
    "inf.npz": (saved(sparse.save_npz, sparse.csr_array([[0], [np.inf]])), "row 1 "),
    "objects.npy": (saved(np.save, MATRIX.astype(object)), "pickled"),
    "objects.npz": (saved(np.savez, MATRIX.astype(object)), "pickled"),
    "pickle.npy": (pickle.dumps(MATRIX), "not a sound"),
    "two.npz": (saved(np.savez, x=MATRIX, y=MATRIX), r"2 arrays \('x', 'y'\)"),
    "cut.npy": (SOUND["dense.NPY"][:-8], "not a sound"),
    "cut.npz": (SOUND["csr.npz"][:-30], "not a sound"),
    "empty.npy": (b"", "not a sound"),
    "outside.npz": (csr(indices=[7]), "not a sound"),
    "wide.npz": (csr(indices=[0], width=10**12), "declares 1,000,000,000,000 columns"),
    "huge.npy": (HUGE, "the header declares"),
    "huge.npz": (saved(zipped, HUGE), "the header declares"),
    "age": (b"", r"`features: \[age\]`"),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_matrix_is_read_as_float32(tmp_path, nodes, name):
    (tmp_path / name).write_bytes(SOUND[name])
    features = nodes("x\na\nb\n", features=name).features
    assert features.dtype == np.float32
    assert (features @ np.eye(3)).tolist() == MATRIX.tolist()
    assert sparse.issparse(features) != name.startswith("dense")


def test_an_array_in_memory_is_copied(nodes):
    own = MATRIX.astype(np.float32)
    features = nodes("x\na\nb\n", features=own).features
    own[:] = 0
    assert features.tolist() == MATRIX.tolist()


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_matrix_is_refused(tmp_path, nodes, name):
    content, message = FAULTY[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=f"{name}: .*{message}"):
        nodes("x\na\nb\n", features=name)


@pytest.mark.parametrize("shape", [(2, 3), (3, 1, 2)])
def test_images_keep_their_shape_and_flat_rows_are_given_one(nodes, shape):
    images = np.arange(12).reshape(2, *shape)
    flat = images.reshape(2, 6)
    assert nodes("x\na\nb\n", features=images).features.tolist() == images.tolist()
    for form in (flat, sparse.csr_array(flat)):
        assert nodes("x\na\nb\n", features=form, shape=shape).features.tolist() == images.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": MATRIX, "shape": [2, 2]}, r"3 values, but `shape: \[2, 2\]` needs 4"),
        ({"features": ["x"], "shape": [1, 1]}, "`shape` needs the pixels in an .npy"),
        ({"features": np.ones((2, 3, 8, 8))}, "channels first"),
        ({"features": np.ones((2, 8, 0))}, r"the shape is \(2, 8, 0\)"),
        ({"features": np.array([[[0, 0]], [[0, np.nan]]])}, "row 1 "),
    ],
)
def test_faulty_images_are_refused(nodes, options, message):
    with pytest.raises((UserError, ValueError), match=message):
        nodes("x\na\nb\n", **options)
