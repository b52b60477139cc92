import numpy as np
import pytest
from keras import ops

import ruleweave as rw
import ruleweave_keras as rk

# Three parts, and then three wholes, the last of which is empty.
PARTS = rw.EdgeSet("atom", "molecule", [0, 1, 2], [0, 0, 1], pool=True)
GRAPH = rw.Graph({"atom": rw.NodeSet("abc"), "molecule": rw.NodeSet("xyz")}, {"in": PARTS})
STATES = np.array([[1], [2], [-4], [9], [9], [9]], np.float32)


@pytest.mark.parametrize(
    ("how", "first"), [("sum", 3), ("mean", 1.5), ("max", 2), ("attention", 0.25 + 0.75 * 2)]
)
def test_each_whole_gets_its_own_parts_and_an_empty_last_one_is_kept(how, first):
    readout = rk.Readout(how)
    readout(STATES, rk.graph_tensors(GRAPH))
    readout.set_weights([np.log([[3]])] * len(readout.weights))
    pooled = ops.convert_to_numpy(readout(STATES, rk.graph_tensors(GRAPH)))
    np.testing.assert_allclose(pooled, [[first], [-4], [0]], rtol=1e-6)
