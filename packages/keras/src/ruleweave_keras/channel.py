"""The workers' channel: the collectives of TensorFlow's `MultiWorkerMirroredStrategy`.

Variables stay plain and local, so a model is built, compiled and saved as it is alone.
"""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from tensorflow.python.distribute.collective_all_reduce_strategy import CollectiveAllReduceExtended
from tensorflow.python.distribute.cross_device_utils import CollectiveReplicaLauncher
from tensorflow.python.eager.context import context

from ruleweave import UserError
from ruleweave.workers import Team
from ruleweave.workers.cluster import Cluster
from ruleweave.workers.loopback import on_loopback
from ruleweave_keras.watch import Watch

_PIECE = 2**24
"""The most numbers in one message, since gRPC carries under 2 GB."""


@cache
def join(cluster: Cluster) -> "Channel":
    """Start this worker's server, which lives as long as the process, and wait for the others."""
    if context()._context_handle is not None:
        raise UserError(
            "TF_CONFIG names a cluster, but TensorFlow has already started without it. "
            "Call `rw.run` or enter `rw.workers.joined()` before making any tensor or layer."
        )
    _check_free(cluster)
    # Each keeps one GPU, so that workers which share a machine take one each.
    if gpus := tf.config.get_visible_devices("GPU"):
        tf.config.set_visible_devices(gpus[cluster.index % len(gpus)], "GPU")
    hosts = (address.rpartition(":")[0].strip("[]") for address in cluster.addresses)
    direct = os.environ.get("no_grpc_proxy") or os.environ.get("no_proxy")  # noqa: SIM112
    os.environ["no_grpc_proxy"] = ",".join(filter(None, (direct, *hosts)))  # noqa: SIM112
    # TensorFlow's two watches block, or abort the process, and ours says who is missing.
    context().configure_coordination_service(service_type="")
    CollectiveAllReduceExtended._enable_check_health = False
    # A new key for each exchange would cost a round trip, and memory that is never freed.
    CollectiveReplicaLauncher._prefer_unique_instance_key = False
    resolver = tf.distribute.cluster_resolver.SimpleClusterResolver(
        tf.train.ClusterSpec({"worker": [*cluster.addresses]}),
        task_type="worker",
        task_id=cluster.index,
        num_accelerators={"GPU": min(len(gpus), 1)},
    )
    with on_loopback(cluster.port) if cluster.local else nullcontext():
        strategy = tf.distribute.MultiWorkerMirroredStrategy(resolver)
    channel = Channel(cluster, strategy)
    channel.watch.wait_for_all()
    return channel


class Channel(Team):
    """A team whose workers have joined."""

    def __init__(self, cluster: Cluster, strategy: tf.distribute.Strategy) -> None:
        self.index, self.size = cluster.index, len(cluster.addresses)
        self.watch, self._strategy = Watch(cluster), strategy
        self._traces: dict[Any, Any] = {}

    def total(self, vector: NDArray[Any]) -> NDArray[Any]:
        pieces = (vector[at : at + _PIECE] for at in range(0, len(vector), _PIECE))
        try:
            sums = [np.asarray(self._total(tf.constant(piece))) for piece in pieces]
        except tf.errors.OpError as error:
            raise self.watch.lost() from error
        return sums[0] if len(sums) == 1 else np.concatenate(sums)

    def leave(self) -> None:
        self.watch.leave()

    @contextmanager
    def working(self) -> Iterator[None]:
        with self.watch.watching():
            # Nobody goes on, and perhaps fails, before all have found each other.
            versions = tf.__version__, keras.__version__, np.__version__
            self.agree("the versions of TensorFlow, Keras or NumPy", versions)
            yield
            # The chief has its results whatever befalls the others, but their work depends on it.
            with suppress(UserError) if self.is_chief else nullcontext():
                self.gather(b"", "done")
            with suppress(UserError):  # The first to leave must not cut that answer off.
                self.gather(b"", "leaving")

    def _total(self, vector: Any) -> Any:
        if (spec := tf.TensorSpec.from_tensor(vector, "vector")) not in self._traces:
            summed = tf.function(lambda x: self._strategy.run(_sum, (x,)), autograph=False)
            self._traces[spec] = summed.get_concrete_function(spec)
        return self._traces[spec]._call_flat([vector], self._traces[spec].captured_inputs)


def _sum(vector: Any) -> Any:
    return tf.distribute.get_replica_context().all_reduce("SUM", tf.identity(vector))


def _check_free(cluster: Cluster) -> None:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("", cluster.port))
        except OSError as error:
            raise UserError(
                f"{cluster.name(cluster.index)} cannot listen on its port ({error.strerror}). "
                "Give it another in TF_CONFIG."
            ) from error
