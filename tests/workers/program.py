"""Real workers for the tests. They are forked after the imports, which are most of a start.

Each works in a folder of its own, as if on another machine, and notes what it saw in `found.json`.
"""

import json
import os
import signal
import socket
import sys
import time
import traceback
from contextlib import ExitStack, suppress
from dataclasses import replace
from importlib import import_module
from itertools import count
from pathlib import Path
from unittest.mock import Mock, patch
from zlib import crc32

import keras
import numpy as np
from keras import ops

import ruleweave as rw
import ruleweave_keras as rk
from ruleweave import cli
from ruleweave.experiment import checkpoints
from ruleweave.experiment.task import Score
from ruleweave.workers.cluster import TIMEOUT, Cluster
from ruleweave.workers.loopback import reserved_addresses
from ruleweave_keras import compiling
from ruleweave_kg.embeddings.adagrad import RowAdagrad

found = {}
without_xla = patch.object(compiling, "_suit_xla", lambda layers: False)


def note(**values):
    found.update(values)
    Path("found.json").write_text(json.dumps(found, default=lambda array: array.tolist()))


def refusal(work, *arguments, **keywords):
    try:
        work(*arguments, **keywords)
    except (rw.UserError, ZeroDivisionError) as error:
        return str(error)


def holder(shape, start):
    layer = keras.layers.Layer()
    return layer, layer.add_weight(shape, keras.initializers.Constant(start))


def uneven(team, means):
    """Half the squared distance to a batch's mean: SGD at rate ½ goes half way there."""
    layer, weight = holder((), 100 * team.index)
    batches = [ops.full((size,), float(mean)) for size, mean in enumerate(means, 1)]

    def objective(batch):
        return {"error": (weight - ops.mean(batch)) ** 2 / 2}

    options = rk.TrainOptions(learning_rate=0.5, epochs=1)
    trainer = rk.Trainer([layer], objective, batches, options, keras.optimizers.SGD)
    note(error=trainer.train().curves["error"], weight=weight.numpy(), steps=trainer.steps)


def table(rows, steps):
    """Train a large table of which a batch reads some rows, and a small weight beside it."""
    layer, states = holder((100, 2), 1.0)
    scale, drawn = layer.add_weight((2,), "ones"), []

    def draw(rng):
        drawn.append(rng.integers(0, 8, rows).astype(np.int32))
        return drawn[-1]

    def objective(at):
        return {
            "error": ops.mean(
                (ops.take(states, at, axis=0) * scale - ops.cast(at, "float32")[:, None]) ** 2
            )
        }

    options = rk.TrainOptions(learning_rate=0.1, epochs=2)
    rk.Trainer(
        [layer], objective, rk.Stream(draw, steps), options, lambda rate: RowAdagrad(rate, {})
    ).train()
    return [*states.numpy().ravel(), *scale.numpy()]


def noisy(team, batches):
    """The gradient is each worker's noise. Each worker would also validate otherwise."""
    layer, weight = holder((), 0.0)
    layer.seeds = keras.random.SeedGenerator(7)
    counter = layer.add_weight((), "zeros", trainable=False)

    def objective(batch):
        counter.assign_add(1 + team.index)
        noise = keras.random.uniform((), seed=layer.seeds) + batch
        return {"slope": weight * noise, "noise": noise, "square": noise**2}

    scores = iter([[1, 3, 2, 2, 9], [5, 4, 3, 2, 1]][team.index])
    trainer = rk.Trainer([layer], objective, [ops.zeros(())] * batches, rk.TrainOptions(patience=2))
    history = trainer.train(lambda: Score(next(scores), 0))
    return {
        "epoch": history.epoch,
        **history.curves,
        "state": [each.numpy() for each in layer.variables],
    }


def sloped(batches):
    layer, weight = holder((), 1.0)
    options = rk.TrainOptions(epochs=2)
    return rk.Trainer(
        [layer], lambda x: {"slope": weight * x}, batches, options, keras.optimizers.SGD
    )


def devices():
    """Return the network device of each listening socket of this process."""
    names = []
    for path in [*Path("/proc/self/fd").iterdir()]:
        with suppress(OSError), socket.fromfd(int(path.name), socket.AF_INET6, 1) as each:
            if each.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
                name = each.getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16)
                names.append(name.decode().rstrip("\0"))
    return names


def command(name, experiment):
    """Note the exit status, and how each training went and ended."""
    trainings, train = {}, rk.Trainer.train

    def noted(trainer, *arguments, title="training", **keywords):
        history = train(trainer, *arguments, title=title, **keywords)
        weights = crc32(b"".join(each.numpy().tobytes() for each in trainer.state))
        trainings[title] = {"weights": weights, "steps": trainer.steps, **history.curves}
        return history

    try:
        with patch.object(rk.Trainer, "train", noted):
            cli.main(["run", experiment, "--out", name])
    except SystemExit as end:
        note(**{name: {"status": end.code, **trainings}})


def pair(index):
    with rw.workers.joined() as team:
        note(devices=devices(), table=table(3, 4))
    with rw.workers.joined(), without_xla:
        uneven(team, [2, 4, 12])
        note(global_table=team.chiefs(lambda: table(6, 2)), noisy=noisy(team, 2))
        note(lone=noisy(team, 1), alone=team.chiefs(lambda: noisy(team, 1)))
        note(nan=refusal(sloped([ops.ones(()), ops.full((), np.nan)]).train))
        note(differing=refusal(rw.run, "rbm.yaml", overrides=["data.nodes.paper.path=own.csv"]))
    # Drawing the reports would take as long as the trainings.
    for name in ("ruleweave.report.page", "ruleweave_kg.link.report"):
        sys.modules[name] = Mock(render=lambda outcome: "")
    with without_xla:
        command("link", "link.yaml")
        command("graph", "graph.yaml")
    command("rbm", "rbm.yaml")
    checkpoints.pause = lambda trained, saving: 0
    epochs, epoch = count(), rk.Trainer.epoch

    def mortal(trainer):
        if index == 1 and next(epochs) == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return epoch(trainer)

    rk.Trainer.epoch = mortal
    command("broken", "rbm.yaml")


@without_xla
def trio(index):
    with rw.workers.joined() as team:
        uneven(team, [2, 4])
        note(disagreement=refusal(team.agree, "their index", index // 2))
    team.watch.cluster = replace(team.watch.cluster, timeout=5)
    with rw.workers.joined():
        while index == 2:
            os.kill(os.getpid(), signal.SIGSTOP)
        team.gather(b"")


@without_xla
def wayward(index):
    """The chief trains on alone. Then the other fails amid an epoch, and lives on."""
    draws = count(-4)
    stream = rk.Stream(lambda rng: np.float32(1 / next(draws) if index else 1), 4)
    with rw.workers.joined() as team:
        (trainer := sloped(stream)).epoch()
        note(alone=team.chiefs(lambda: refusal(trainer.epoch)))
        note(further=refusal(team.chiefs, int) if index else refusal(trainer.epoch))
        note(failed=refusal(trainer.epoch))
        while "failed" not in Path("../wayward0/found.json").read_text():
            time.sleep(0.05)


def deserted(index):
    os.environ[TIMEOUT] = "1"
    command("run", "graph.yaml")


def forked(work, cluster):
    if pid := os.fork():
        return pid
    try:
        signal.alarm(1500)  # One that hangs must not outlive the tests.
        os.chdir(f"{work.__name__}{cluster.index}")
        os.environ["TF_CONFIG"] = cluster.config()
        for number, name in enumerate(("stdout", "stderr"), 1):
            os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT), number)
        work(cluster.index)
    except Exception as error:
        note(raised=str(error))
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        os._exit(0)


for name in ("keras.channel", "keras.learner", "kg.link.task", "rbm.learning.learner"):
    import_module(f"ruleweave_{name}")
# All at once, since the last three clusters mostly wait.
with ExitStack() as stack:
    pids = {}
    for work, size, started in ((pair, 2, 2), (trio, 3, 3), (wayward, 2, 2), (deserted, 2, 1)):
        addresses = stack.enter_context(reserved_addresses(size))
        pids |= {(work, n): forked(work, Cluster(addresses, n)) for n in range(started)}
    for worker, pid in pids.items():
        if worker == (trio, 2):  # It has stopped itself.
            os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
