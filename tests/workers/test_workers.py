"""Real worker processes on loopback. `program.py` is what they do."""

import json
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

pytestmark = [
    pytest.mark.slow,
    pytest.mark.tensorflow,
    pytest.mark.skipif(sys.platform != "linux", reason="workers on loopback need Linux"),
]
ENVIRONMENT = {**os.environ, "TF_NUM_INTRAOP_THREADS": "1", "TF_CPP_MIN_LOG_LEVEL": "3"}
ENVIRONMENT |= {"TF_ENABLE_ONEDNN_OPTS": "0", "RULEWEAVE_WORKER_TIMEOUT": "600"}
ENVIRONMENT |= {"XLA_FLAGS": "--xla_backend_optimization_level=0", "OMP_NUM_THREADS": "1"}
WORKERS = ("pair0", "pair1", "trio0", "trio1", "trio2", "wayward0", "wayward1", "deserted0")
EXPERIMENTS = {
    "graph": {
        "data": {
            "nodes": {"paper": {"path": "papers.csv", "split": "split"}},
            "edges": {"cites": {"path": "cites.csv", "symmetric": True}},
        },
        "predict": "topic",
        "rules": ["same: cites(X, Y) & topic(X, C) -> topic(Y, C)."],
        "model": {"name": "gcn", "hidden": 8, "layers": 1},
        "train": {"epochs": 2, "fanout": 2, "batch_size": 10},
    },
    "rbm": {
        "data": {"nodes": {"paper": {"path": "papers.csv", "split": "split"}}},
        "predict": "topic",
        "model": {"name": "rbm", "objective": "persistent"},
        "train": {"epochs": 4, "batch_size": 20},
    },
    "link": {
        "task": "link",
        "data": {"train": "facts.tsv"},
        "model": {"name": "distmult", "dimension": 4},
        "train": {"use": "embeddings", "epochs": 2, "batch_size": 16, "negatives": 4},
    },
}


@pytest.fixture(scope="module")
def project(tmp_path_factory, communities):
    folder, data = tmp_path_factory.mktemp("project"), communities(size=60, labels=10, val=12)
    data["nodes"]["paper"]["path"].to_csv(folder / "papers.csv", index=False)
    data["edges"]["cites"]["path"].to_csv(folder / "cites.csv", index=False)
    (folder / "facts.tsv").write_text("".join(f"n{n}\tnext\tn{n + 1}\n" for n in range(60)))
    for name, settings in EXPERIMENTS.items():
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(settings))
    return folder


@pytest.fixture(scope="module")
def machines(tmp_path_factory, project):
    root = tmp_path_factory.mktemp("machines")
    for name in WORKERS:
        shutil.copytree(project, root / name)
    papers = pd.read_csv(project / "papers.csv")
    papers.to_csv(root / "pair0/own.csv", index=False)
    papers.loc[7, "x3"] += 1
    papers.to_csv(root / "pair1/own.csv", index=False)
    start = "import gc, runpy, sys; gc.set_threshold(100_000); runpy.run_path(sys.argv[1])"
    program = [sys.executable, "-c", start, Path(__file__).with_name("program.py")]
    subprocess.run(program, cwd=root, env=ENVIRONMENT, check=True, timeout=1800)
    return root


@pytest.fixture(scope="module")
def found(machines):
    return {name: json.loads((machines / name / "found.json").read_text()) for name in WORKERS}


def test_a_step_takes_the_mean_gradient_and_the_last_has_a_batch_fewer(found):
    first, second, last = np.array([2, 4, 12])[np.random.default_rng(0).permutation(3)]
    halfway = (first + second) / 2 / 2  # From the chief's first weight, which is 0.
    errors = [first**2 / 2, second**2 / 2, (last - halfway) ** 2 / 2]
    for worker in (found["pair0"], found["pair1"]):
        assert (worker["steps"], worker["weight"]) == (2, (halfway + last) / 2)
        assert worker["error"] == pytest.approx([np.mean(errors)])


def test_a_worker_with_no_batch_adds_nothing_and_keeps_up(found):
    assert [found[f"trio{index}"]["weight"] for index in range(3)] == [(2 + 4) / 2 / 2] * 3


def test_two_workers_on_a_stream_of_rows_equal_one_on_the_global_batch(found):
    chief, other = found["pair0"], found["pair1"]
    assert chief["table"] == other["table"]
    assert chief["table"] == pytest.approx(chief["global_table"], abs=1e-6)
    assert 2 < np.sum(np.array(chief["table"]) != 1) <= 2 * 8 + 2


def test_all_stop_when_the_chief_does_and_end_with_its_state(found):
    chief = found["pair0"]["noisy"]
    assert chief == found["pair1"]["noisy"]
    assert (chief["epoch"], chief["validation"], chief["state"][1]) == (2, [1, 3, 2, 2], 2)


def test_each_worker_and_epoch_has_noise_of_its_own(found):
    curves = found["pair0"]["noisy"]
    assert np.all(np.array(curves["square"]) - np.square(curves["noise"]) > 1e-6)
    assert len({*curves["noise"]}) == 4


def test_one_batch_trains_as_on_one_worker_and_says_so(found, machines):
    assert found["pair0"]["lone"] == found["pair1"]["lone"] == found["pair0"]["alone"]
    assert (machines / "pair0/stderr").read_text().count("The chief trains alone") == 1


def test_each_worker_listens_on_the_loopback_device_alone(found):
    assert found["pair0"]["devices"] == found["pair1"]["devices"] == ["lo"]


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_task_trains_alike_on_all_workers(found, machines, name):
    assert found["pair0"][name] == found["pair1"][name]
    status, *trainings = found["pair0"][name].values()
    assert (status, {each["steps"] for each in trainings}) == (0, {2})
    assert (machines / "pair0" / name / "metrics.json").exists()


def test_a_rule_is_trained_at_each_strength(found):
    _, plain, *ruled = found["pair1"]["graph"].values()
    assert [min(each["rules"]) > 0 for each in ruled] == [True] * 3
    assert len({each["weights"] for each in (plain, *ruled)}) == 4


def test_one_differing_cell_stops_all(found):
    assert found["pair0"]["differing"] == found["pair1"]["differing"]
    assert re.search("worker 1.*\n.* of 'paper' has changed", found["pair0"]["differing"])


def test_a_nan_on_one_worker_stops_all(found):
    assert found["pair0"]["nan"] == found["pair1"]["nan"]
    assert re.search("slope.* became nan in epoch 1", found["pair0"]["nan"])


def test_nobody_waits_for_a_worker_that_goes_another_way(found):
    chief, other = found["wayward0"], found["wayward1"]
    assert "one cannot use it alone" in chief["alone"]
    assert chief["further"] == other["further"]
    assert "worker 1 and the chief are out of step" in chief["further"]
    assert other["failed"] == "division by zero"
    assert re.match(r"worker 1 \(127.0.0.1:\d+\) has stopped", chief["failed"])


def test_only_the_chief_writes_and_prints(machines, project):
    after, before = ({each.name for each in at.iterdir()} for at in (machines / "pair1", project))
    assert after - before == {"own.csv", "found.json", "stdout", "stderr"}
    assert (machines / "pair1/stdout").read_text() + (machines / "pair1/stderr").read_text() == ""
    assert (machines / "pair0/stdout").read_text().count("Report: ") == len(EXPERIMENTS)


def test_a_disagreement_stops_all(found):
    for index in range(3):
        assert (
            "worker 2 and the chief differ in their index" in found[f"trio{index}"]["disagreement"]
        )


def test_a_worker_that_falls_silent_or_never_comes_is_named(found, machines):
    errors = [found[f"trio{index}"]["raised"] for index in range(2)]
    assert any(re.match(r"worker 2 \(127.0.0.1:\d+\) no longer answers", each) for each in errors)
    assert found["deserted0"]["run"] == {"status": 2}
    assert re.match(
        r"worker 1 .* did not join within 1 s", (machines / "deserted0/stderr").read_text()
    )


def launched(folder, *words):
    command = [sys.executable, "-m", "ruleweave", "run", "rbm.yaml", "--workers", "2", *words]
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, text=True, **pipes)


def test_after_a_worker_is_killed_the_rest_stop_and_the_job_resumes(found, machines):
    chief = machines / "pair0"
    assert found["pair0"]["broken"] == {"status": 2}
    error = (chief / "stderr").read_text().splitlines()[-1]
    assert re.match(r"worker 1 \(127.0.0.1:\d+\) has stopped.*--resume", error)
    assert not (chief / "broken").exists()
    launcher = launched(chief, "--out", "broken", "--resume")
    output, errors = launcher.communicate(timeout=1800)
    assert (launcher.returncode, output.count("Report: ")) == (0, 1), errors
    assert errors.startswith("Resuming broken")
    resumed, unbroken = (
        pd.read_csv(chief / name / "predictions.csv") for name in ("broken", "rbm")
    )
    pd.testing.assert_frame_equal(resumed, unbroken, check_exact=True)


@pytest.mark.parametrize("victim", ["launcher", "chief"])
def test_no_worker_outlives_the_launcher_or_the_chief(project, victim):
    launcher = launched(project, "--out", "run")
    children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children")
    while len(workers := children.read_text().split()) < 2:
        assert launcher.poll() is None
        time.sleep(0.02)
    handles = [os.pidfd_open(int(pid)) for pid in workers]
    os.kill(int(workers[0]) if victim == "chief" else launcher.pid, signal.SIGKILL)
    errors = launcher.communicate(timeout=300)[1]
    assert all(select.select([handle], [], [], 300)[0] for handle in handles)
    if victim == "chief":
        assert (launcher.returncode, len(errors.splitlines())) == (2, 1)
        assert errors.startswith("worker 0 was ended by signal 9")
    assert not (project / "run").exists()
