import os
import signal

import joblib
import pytest

import genedial
from genedial import parallel
from genedial.simulate import cohort


def test_results_keep_their_order_and_inner_runs_show_no_progress():
    labels = []

    def tracker(steps, total, label):
        labels.append((label, total))
        return steps

    def task(count):
        return sum(parallel.run(abs, range(count), label="inner"))

    with parallel.tracked_by(tracker):
        assert parallel.run(task, range(5), jobs=2, label="outer") == [0, 0, 1, 3, 6]
    assert labels == [("outer", 5)]


def test_progress_bars_reach_a_terminal(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with genedial.progress_bars():
        genedial.train(cohort(genes=19).to_dataset())
    assert "Calibrating" in capsys.readouterr().err


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    cohort(subjects=10, genes=40, knockdown=[0, 0.6]).write(folder)
    return folder


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize(
    "arguments",
    [
        "train --method timesignature --set resamples=4",
        "evaluate --method dial,timesignature",
        "check --model mouse --controls condition=control",
        "align --by condition --tests",
    ],
)
def test_a_cluster_gives_what_one_thread_gives(cli, client, folder, arguments):
    name, *options = arguments.split()
    before = tasks_done(client)
    remote = cli(name, folder, *options, "--scheduler", client.scheduler.address)
    assert remote.status == 0 and tasks_done(client) > before
    assert remote == cli(name, folder, *options, "--jobs", 1)


def test_a_cluster_reads_cells_as_one_thread_does(cli, client, tmp_path):
    cli("simulate", "--cells", 40, "--subjects", 3, "--out", tmp_path / "cells")
    command, before = ("predict", tmp_path / "cells", "--model", "mouse"), tasks_done(client)
    remote = cli(*command, "--scheduler", client.scheduler.address)
    assert remote.status == 0 and tasks_done(client) > before
    assert remote == cli(*command, "--jobs", 1)


def test_a_malformed_address_is_named(cli, folder):
    pytest.importorskip("distributed")
    assert "tcp://host:8786" in cli("evaluate", folder, "--scheduler", "127.0.0.1:port").error


def test_a_worker_killed_half_way_changes_nothing(client, folder):
    data, killed = genedial.read(folder), []
    options = {"methods": "dial,timeteller", "hold_out": "subject"}
    victim = min(client.run(os.getpid).values())

    def kill_half_way(steps, total, label):
        for index, step in enumerate(steps):
            if index == total // 2 and not killed:
                killed.append(os.kill(victim, signal.SIGKILL))
            yield step

    with (
        client.as_current(),
        joblib.parallel_config(backend="dask"),
        parallel.tracked_by(kill_half_way),
    ):
        remote = genedial.evaluate.evaluate(data, **options)
    client.wait_for_workers(1)
    assert killed and victim not in client.run(os.getpid).values()
    assert remote.table.equals(genedial.evaluate.evaluate(data, jobs=1, **options).table)
