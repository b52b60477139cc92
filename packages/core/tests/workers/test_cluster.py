"""Reading TF_CONFIG, and the launcher's refusals and errors. Nothing here opens a connection."""

import json
import socket
import sys

import pandas as pd
import pytest

import ruleweave as rw
from ruleweave.experiment.resuming import Stopped
from ruleweave.workers.cluster import TIMEOUT, Cluster
from ruleweave.workers.failures import raise_first_cause, report

A, B, C = (f"127.0.0.1:{port}" for port in (1, 2, 3))
linux = pytest.mark.skipif(sys.platform != "linux", reason="workers on loopback need Linux")


@pytest.fixture
def read(monkeypatch):
    def cluster(config):
        monkeypatch.setenv("TF_CONFIG", config if isinstance(config, str) else json.dumps(config))
        return Cluster.from_environment()

    return cluster


def config(role="worker", index=0, **cluster):
    return {"cluster": cluster or {"worker": [A, B]}, "task": {"type": role, "index": index}}


def test_the_chief_comes_first_and_a_cluster_reads_back_its_own_config(read):
    found = read({**config(index=1, worker=[A, B], chief=[C]), "environment": "cloud"})
    assert found == Cluster((C, A, B), 2) == read(found.config())
    assert read(config("master", "0", master=[B], worker=[A])) == Cluster((B, A), 0)


@pytest.mark.parametrize("text", ["", " ", "{}", config("chief", chief=[A])])
def test_no_cluster_or_one_of_one_is_no_cluster(read, text):
    assert read(text) is None


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("{'cluster': 1}", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", 'no "cluster"'),
        ({"cluster": {"worker": [A, B]}}, 'no "task"'),
        (config(worker=A), "not a list"),
        (config(worker=[A, "127.0.0.1"]), "'127.0.0.1' is not HOST:PORT"),
        (config(worker=[A, "127.0.0.1:65536"]), "is not HOST:PORT"),
        (config(worker=[A, 7]), "7 is not HOST:PORT"),
        (config(worker=[A, B, A]), "twice"),
        (config(worker=[A], ps=[B]), "'ps' tasks"),
        (config(chief=[A], master=[B]), "more than one chief"),
        (config("chief"), "type is 'chief', but the cluster has 'worker'"),
        *((config(index=index), "from 0 to 1") for index in (2, -1, None, True, 0.5)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_config_is_explained(read, given, message):
    with pytest.raises(rw.UserError, match=f"^TF_CONFIG: .*{message}"):
        read(given)


def test_the_timeout_is_a_number_of_seconds(read, monkeypatch):
    monkeypatch.setenv(TIMEOUT, "2.5")
    assert read(config()).timeout == 2.5
    for text in ("0", "nan", "2m"):
        monkeypatch.setenv(TIMEOUT, text)
        with pytest.raises(rw.UserError, match=TIMEOUT):
            read(config())


def test_only_an_address_on_loopback_is_local():
    hosts = ("localhost", "127.0.0.9", "[::1]", "node", "localhost.invalid", "127.0.0.1.invalid")
    assert [Cluster((f"{host}:1",), 0).local for host in hosts] == [True] * 3 + [False] * 3


@linux
def test_the_launcher_refuses_before_it_starts_anything(read, tmp_path):
    def refusal(experiment, out=tmp_path / "run", workers=2):
        with pytest.raises(rw.UserError) as error:
            rw.run(experiment, out, workers=workers)
        return str(error.value)

    assert "needs `out`" in refusal({}, None)
    assert "exists" in refusal({}, tmp_path)
    assert "absent.yaml" in refusal(tmp_path / "absent.yaml")
    assert "in memory" in refusal({"data": pd.DataFrame({"x": [1]})})
    assert all("takes 1 to" in refusal({}, workers=count) for count in (0, -1, 2.5, 10**6))
    read(config())
    assert "Leave out --workers" in refusal({})


@linux
@pytest.mark.parametrize(
    ("statuses", "errors", "kind", "message"),
    [
        ([2, -9], [Stopped("lost"), None], Stopped, "worker 1 was ended by signal 9.*memory"),
        ([143, 2], [None, Stopped("lost")], Stopped, "worker 0 was ended by signal 15"),
        ([2, 2], [Stopped("lost"), rw.UserError("no file")], rw.UserError, "^no file$"),
        ([2, None], [Stopped("full disk"), None], rw.UserError, "^full disk$"),
        ([2, 2], [Stopped("lost"), KeyError("x" * 10**6)], RuntimeError, "a worker failed"),
        ([1, None], [None, None], Stopped, "without a word"),
    ],
)
def test_the_launcher_blames_the_first_cause(statuses, errors, kind, message):
    pairs = [socket.socketpair() for _ in errors]
    for (_, theirs), error in zip(pairs, errors, strict=True):
        with theirs:
            theirs.sendall(report(error) if error else b"")
    with pairs[0][0] as first, pairs[1][0] as second, pytest.raises(kind, match=message):
        raise_first_cause(statuses, [first, second])
