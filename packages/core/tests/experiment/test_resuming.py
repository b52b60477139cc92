"""Runs that are stopped, by a task whose three trainings are mere numbers."""

import errno
import itertools
import os
import shutil
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import ruleweave as rw
from ruleweave.experiment import checkpoints
from ruleweave.experiment.checkpoints import once, pause
from ruleweave.experiment.document import Document
from ruleweave.experiment.fingerprint import fingerprints
from ruleweave.experiment.inputs import changes, written_inputs
from ruleweave.plugins import installed

RUN = "run", "e.yaml", "--out", "out"


@pytest.fixture(autouse=True)
def foreground():
    """A shell starts a background job with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def task(project, monkeypatch):
    """`done` lists the trainings that were really done, and `during` happens once in each."""
    nearest = installed().find("nearest", "task").load()
    seen, fit = SimpleNamespace(done=[], during={}), nearest.fit

    def training(number):
        seen.during.pop(number, lambda: None)()
        seen.done.append(number)
        return number

    def counted(job):
        assert [once(partial(training, number), int) for number in (1, 2, 3)] == [1, 2, 3]
        return fit(job)

    monkeypatch.setattr(nearest, "fit", counted)
    monkeypatch.setattr("ruleweave.report.render", lambda _: "")
    monkeypatch.setattr(tempfile, "tempdir", str(project.folder / "temporary"))
    return seen


@pytest.fixture
def stopped(task, project):
    task.during[2] = ctrl_c
    assert project.command(*RUN).exit_code == 130
    return task


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def full(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def beside():
    return sorted(path.name for path in Path().glob("*out*"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_waits_for_a_save_and_nothing_is_done_twice(task, project, caplog, number):
    before = signal.getsignal(number)
    task.during[2] = partial(signal.raise_signal, number)
    assert project.command(*RUN).exit_code == 128 + number
    assert "saved in out.unfinished. To go on, run the same with --resume" in caplog.text
    assert (task.done, beside(), signal.getsignal(number)) == ([1, 2], ["out.unfinished"], before)
    assert project.command(*RUN, "--resume").exit_code == 0
    assert (task.done, beside()) == ([1, 2, 3], ["out"])


def test_a_second_ctrl_c_does_not_wait_and_still_saves_what_was_finished(task, project):
    task.during[2] = lambda: (ctrl_c(), ctrl_c())
    assert (project.command(*RUN).exit_code, task.done) == (130, [1])
    rw.run("e.yaml", "out", resume=True)
    assert task.done == [1, 2, 3]


def test_a_short_run_writes_no_checkpoint_even_from_a_thread(task, monkeypatch):
    monkeypatch.setattr(checkpoints, "pause", lambda *_: 3600)
    monkeypatch.delattr(checkpoints, "replacing")
    with ThreadPoolExecutor() as pool:
        pool.submit(rw.run, "e.yaml", "out").result()
    assert beside() == ["out"]


def test_saves_grow_rarer_with_the_length_of_the_run_and_with_their_cost():
    assert [pause(trained, 0.001) for trained in (0, 200, 1e6)] == [2, 10, 60]
    assert pause(0, 3) == 300


def test_the_same_command_can_be_repeated_before_and_after_the_run(task, project, caplog):
    first, second = (project.command(*RUN, "--resume") for _ in range(2))
    assert (first.exit_code, second.exit_code, task.done) == (0, 0, [1, 2, 3])
    assert (second.stdout, beside()) == (first.stdout, ["out"])
    assert "out is finished already" in caplog.text
    with pytest.raises(rw.UserError, match=r"(?s)finished run.*train.seed was 0, and is now 1"):
        rw.run("e.yaml", "out", overrides=["train.seed=1"], resume=True)
    run = rw.run("e.yaml", "out", overrides=["train.seed=1"], resume=True, force=True)
    assert run.settings["train"] == {"seed": 1}
    with pytest.raises(rw.UserError, match="needs `out`"):
        rw.run("e.yaml", resume=True)


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("nodes.csv", "d,8", "d,6", r":\n  the column 'x' of 'paper' has changed\nUndo"),
        ("edges.csv", "d,e", "e,d", r":\n  the list of rows of 'cites' has changed\nUndo"),
        ("e.yaml", "same:", "same [2]:", r'rules.0 was "same: .*", and is now "same \[2\]'),
        ("e.yaml", "messages: false", "messages: true", "cites.messages was false, and is now"),
        ("e.yaml", "task:", "train: {seed: 4}\ntask:", "train.seed was 0, and is now 4"),
    ],
)
def test_a_change_is_refused_by_name_and_can_be_undone(stopped, project, file, old, new, said):
    project.edit(file, old, new)
    with pytest.raises(rw.UserError, match=said):
        rw.run("e.yaml", "out", resume=True, force=True)
    project.edit(file, new, old)
    rw.run("e.yaml", "out", resume=True)
    assert stopped.done == [1, 2, 3]


def test_data_that_has_moved_and_a_default_that_is_spelt_out_are_no_change(stopped):
    Path("moved").mkdir()
    for name in ("e.yaml", "nodes.csv", "edges.csv"):
        Path("moved", name).write_bytes(Path(name).read_bytes().replace(b"\n", b"\r\n"))
    rw.run("moved/e.yaml", "out", overrides=["train.seed=0"], resume=True)
    assert stopped.done == [1, 2, 3]


def test_a_task_with_data_of_its_own_is_described_by_the_contents_that_it_names(project):
    def inputs(last=3):
        data = {"file": "edges.csv", "folder": Path("more"), "table": pd.DataFrame({"a": [[last]]})}
        data |= {"array": np.arange(2000) == 500 + last, "list": [0] * 200 + [last], "word": "a"}
        data["series"] = pd.Series(data["array"])
        return written_inputs(Document({"task": "nearest", "data": data}))

    Path("more").mkdir()
    Path("more/part").write_text("a")
    before = inputs()
    assert not changes(before, inputs())
    project.edit("edges.csv", "d,e", "e,d")
    project.edit("more/part", "a", "b")
    keys = "file", "folder", "table", "array", "list", "series"
    assert changes(before, inputs(4)) == "".join(f"  data.{key} has changed\n" for key in keys)


def test_null_and_empty_differ_from_a_setting_that_is_left_out(project):
    def inputs(**train):
        return written_inputs(Document({"task": "nearest", "train": {"seed": 1, **train}}))

    assert changes(inputs(), inputs(a=None)) == "  train.a was not given, and is now null\n"
    assert changes(inputs(a=[]), inputs(a=None)) == "  train.a was [], and is now null\n"


def test_columns_in_another_order_are_refused_since_weights_follow_it(stopped):
    table = pd.read_csv("nodes.csv", dtype=str, keep_default_na=False)
    table.iloc[:, ::-1].to_csv("nodes.csv", index=False)
    with pytest.raises(rw.UserError, match=r":\n  the list of sets and columns has changed\nUndo"):
        rw.run("e.yaml", "out", resume=True)


def test_the_groups_that_decide_a_split_are_part_of_the_data(project):
    graph = rw.read("e.yaml")
    pairs, triples = (graph.update("paper", groups=np.arange(7) // size) for size in (2, 3))
    changed = changes(fingerprints(pairs), fingerprints(triples))
    assert changed == "  the grouping of 'paper' has changed\n"


def test_a_script_keeps_its_own_files_and_may_train_on_after_ctrl_c(tmp_path):
    own = [tmp_path / name for name in ("training-1.npz", "checkpoints.json.txt")]
    for path in own:
        path.touch()
    with rw.resumable(tmp_path):
        with pytest.raises(KeyboardInterrupt):
            once(lambda: ctrl_c() or 1, int)
        with suppress(KeyboardInterrupt):
            once(lambda: 2, int)
            once(lambda: 3, int)
    with rw.resumable(tmp_path):
        assert [once(int, int) for _ in range(3)] == [1, 2, 3]
    assert all(path.exists() for path in own)


def test_a_plain_run_replaces_a_brief_start_and_says_so(stopped, caplog):
    rw.run("e.yaml", "out", overrides=["train.seed=1"])
    assert (stopped.done, beside()) == ([1, 2, 1, 2, 3], ["out"])
    assert "Starting anew" in caplog.text


def test_only_force_discards_hours_and_not_for_a_run_that_cannot_start(task, project, monkeypatch):
    monkeypatch.setattr(checkpoints, "monotonic", partial(next, itertools.count(0, 3600)))
    task.during[2] = ctrl_c
    project.command(*RUN)
    assert "with 2:00:00 of training. Go on with --resume" in project.command(*RUN).stderr
    assert project.command(*RUN, "--force", "--set", "predict=absent").exit_code == 2
    assert Path("out.unfinished/training-2.checkpoint.npz").exists()
    assert (project.command(*RUN, "--force").exit_code, task.done) == (0, [1, 2, 1, 2, 3])


def test_a_mistake_that_shows_in_training_leaves_nothing_behind(task, project, monkeypatch):
    monkeypatch.setattr(checkpoints, "pause", lambda *_: 0)
    task.during[3] = partial(rw.logic.parse, "(")
    assert project.command("run", "e.yaml", "--out", "outer/inner/a").exit_code == 2
    assert (task.done, beside()) == ([1, 2], [])


def test_a_run_that_was_allowed_to_replace_another_still_is_when_it_resumes(task, project):
    rw.run("e.yaml", "out")
    task.during[1] = ctrl_c
    project.command(*RUN, "--force", "--set", "train.seed=1")
    assert rw.load("out").settings["train"] == {"seed": 0}
    project.command(*RUN, "--resume", "--set", "train.seed=1")
    assert (rw.load("out").settings["train"], beside()) == ({"seed": 1}, ["out"])


def test_a_second_run_is_refused_while_the_first_goes_on(task, project):
    said = []
    task.during[2] = lambda: said.append(project.command(*RUN, "--force").stderr)
    task.during[3] = lambda: said.append(project.command(*RUN, "--resume").stderr)
    rw.run("e.yaml", "out")
    assert said == ["another run is writing to out. Wait for it, or choose another folder.\n"] * 2
    assert (task.done, beside()) == ([1, 2, 3], ["out"])


def test_a_damaged_record_is_trained_again_and_another_format_is_refused(stopped, project, caplog):
    record = Path("out.unfinished/training-1.checkpoint.npz")
    record.write_bytes(record.read_bytes()[:100])
    project.edit("out.unfinished/checkpoints.json", '"format": 1', '"format": 9')
    with pytest.raises(rw.UserError, match="has format 9, and this ruleweave reads 1"):
        rw.run("e.yaml", "out", resume=True)
    project.edit("out.unfinished/checkpoints.json", '"format": 9', '"format": 1')
    rw.run("e.yaml", "out", resume=True)
    assert stopped.done == [1, 2, 1, 3]
    assert "training-1.checkpoint.npz is damaged" in caplog.text


def test_training_outlasts_a_disk_that_is_full_for_a_while(task, monkeypatch, caplog):
    monkeypatch.setattr(checkpoints, "pause", lambda *_: 0)
    task.during[3] = partial(monkeypatch.setattr, os, "fsync", os.fsync)
    monkeypatch.setattr(os, "fsync", full)
    rw.run("e.yaml", "out")
    assert (caplog.text.count("cannot save a checkpoint (No space left"), beside()) == (1, ["out"])


def test_a_run_that_does_not_fit_on_the_disk_keeps_its_training(task, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("ruleweave.experiment.running.write_tables", full)
        with pytest.raises(rw.UserError, match=r"No space left.*saved in out\.unfin.*--resume"):
            rw.run("e.yaml", "out")
    assert not [path for path in Path("out.unfinished").iterdir() if path.is_dir()]
    rw.run("e.yaml", "out", resume=True)
    assert (task.done, beside()) == ([1, 2, 3], ["out"])


def test_with_no_room_for_checkpoints_either_they_go_to_another_disk(task, monkeypatch):
    Path("temporary").mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: [*Path("temporary").iterdir()] or full())
        with pytest.raises(rw.UserError, match=r"saved in \S+temporary.* move that folder to out"):
            rw.run("e.yaml", "out")
    next(Path("temporary").glob("*/out.unfinished")).rename("out.unfinished")
    rw.run("e.yaml", "out", resume=True)
    assert task.done == [1, 2, 3]


def test_with_no_room_anywhere_the_loss_is_admitted(task, monkeypatch):
    Path("temporary").mkdir()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(rw.UserError, match="no room to save what was trained since the last"):
        rw.run("e.yaml", "out")
    assert not [*Path("temporary").iterdir()]


def test_whatever_a_kill_leaves_on_the_disk_resumes_to_one_whole_run(task, project, monkeypatch):
    """While one run replaces another, the disk is copied after each call that changes it."""
    monkeypatch.setattr(checkpoints, "pause", lambda *_: 0)
    changing, moments = (os.rename, os.replace, os.fsync, os.unlink, os.rmdir, os.mkdir), {}

    def copy(_, event, function):
        if event == "c_return" and function in changing:
            names = tuple(sorted(Path("disk").rglob("*")))
            moments[names] = moments.get(names) or shutil.copytree("disk", f"at{len(moments)}")

    run = partial(rw.run, "e.yaml", force=True, overrides=["train.seed=1"])
    whole = {path.name for path in rw.run("e.yaml", "disk/out").path.iterdir()}
    sys.setprofile(copy)
    try:
        run("disk/out")
    finally:
        sys.setprofile(None)
    assert len(moments) > 20
    for disk in map(Path, moments.values()):
        assert {path.name for path in disk.glob("out/*")} in (whole, set())
        run(disk / "out", resume=True)
        assert [path.name for path in disk.iterdir()] == ["out"]
        assert rw.load(disk / "out").settings["train"] == {"seed": 1}
