"""Reports on a Dask cluster, which these tests start on the loopback interface."""

import json
import os
import socket
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, Popen

import nbformat
import numpy as np
import pytest
from distributed import Client, KilledWorker, LocalCluster
from distributed.diagnostics.plugin import SchedulerPlugin
from joblib import Parallel, delayed, parallel_config
from nbformat.v4 import new_code_cell, new_notebook

import fairnotes as fn
from fairnotes.cli import main
from fairnotes.report import ReportError, _cluster, build_report

pytestmark = pytest.mark.xdist_group("cluster")


@contextmanager
def local_cluster(workers, **options):
    options |= {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "allowed_failures": 1}
    with LocalCluster(n_workers=workers, **options) as cluster:
        yield cluster


class Saboteur(SchedulerPlugin):
    """Counts the tasks that start, and kills the worker that gets the `fatal` one."""

    def __init__(self, cluster, fatal):
        self.cluster, self.fatal, self.started, self.lost = cluster, fatal, 0, 0

    def transition(self, key, start, finish, *args, **kwargs):
        self.started += finish == "processing"
        if finish == "processing" and self.started == self.fatal:
            address = self.cluster.scheduler.tasks[key].processing_on.address
            [nanny] = [n for n in self.cluster.workers.values() if n.worker_address == address]
            os.kill(nanny.pid, 9)

    def remove_worker(self, scheduler, worker, **kwargs):
        self.lost += 1


@pytest.mark.parametrize(
    ("sections", "tasks"), [(["models"], 6), pytest.param(None, 45, marks=pytest.mark.long)]
)
def test_a_cluster_gives_the_local_numbers_though_a_worker_is_killed(
    sections, tasks, fig2, tmp_path
):
    options = {"preset": "quick", "render": False, "n_jobs": 1, "sections": sections}
    if sections == ["models"]:  # its figures are slow, and no work of the cluster's
        code = "from fairnotes.report import Page\nPage(globals()).result('models');"
        options["template"] = tmp_path / "models.ipynb"
        nbformat.write(new_notebook(cells=[new_code_cell(code)]), options["template"])
    with local_cluster(2) as cluster:
        cluster.scheduler.add_plugin(saboteur := Saboteur(cluster, 2 * tasks // 3))
        address = cluster.scheduler_address
        build_report(fig2, tmp_path / "far", scheduler=address, **options)
        assert saboteur.lost == 1
        assert saboteur.started > tasks
    build_report(fig2, tmp_path / "near", **options)
    far, near = (
        json.loads((tmp_path / name / "distribution/results.json").read_text("utf-8"))
        for name in ["far", "near"]
    )
    assert far == near and far["sections"]["models"]["tables"]
    assert not any("skipped" in section for section in far["sections"].values())
    written = [path.read_bytes() for path in (tmp_path / "far").rglob("*.*")]
    assert not any(address.encode() in content for content in written)


def test_a_scheduler_that_does_not_answer(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(_cluster, "_PATIENCE", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        command = ["report", "german", "--scheduler", address, "-o", str(tmp_path / "site")]
        assert main(command) == 1
    assert f"No Dask scheduler answered at {address}" in capsys.readouterr().err
    assert not (tmp_path / "site").exists()


def test_a_cluster_without_workers_or_with_other_code_is_refused(monkeypatch):
    monkeypatch.setattr(_cluster, "_PATIENCE", 1)
    with local_cluster(0, processes=False, protocol="tcp") as cluster:
        with pytest.raises(ReportError, match="has no workers"):
            _cluster.check_cluster(cluster.scheduler_address)
        cluster.scale(1)
        monkeypatch.setattr(_cluster, "_PATIENCE", 30)
        monkeypatch.setattr(_cluster, "code_digest", lambda: "another version")
        with pytest.raises(ReportError, match="Install the same versions"):
            _cluster.check_cluster(cluster.scheduler_address)


@contextmanager
def tasks_on(address):
    with Client(address, timeout=3) as client:
        client.wait_for_workers(1)
        with parallel_config(backend=_cluster._Cluster(client)):
            yield


def test_a_fit_on_a_cluster_equals_the_local_one_to_the_last_bit():
    german = fn.load_dataset("german")
    X = fn.TableEncoder(sensitive="age", numeric="binary").fit_transform(german.X)
    model = fn.LFRClassifier(sensitive="age", random_state=0)
    near = model.fit(X, german.y).prototypes_.tolist()
    with local_cluster(1) as cluster, tasks_on(cluster.scheduler_address):
        assert model.fit(X, german.y).prototypes_.tolist() == near
        arrays = [np.ones(n) for n in range(20_000, 20_008)]
        assert all(Parallel()(delayed(lambda a: a.flags.aligned)(a) for a in arrays))
        assert all(a.flags.aligned for a in Parallel()(delayed(abs)(a) for a in arrays))


def test_a_deadly_task_is_an_error():
    with local_cluster(1) as cluster, tasks_on(cluster.scheduler_address):
        with pytest.raises(KilledWorker):
            Parallel()([delayed(os._exit)(1)])
        assert Parallel()([delayed(abs)(-1)]) == [1]  # and the worker comes back


def test_a_lost_scheduler_is_an_error():
    program = (
        "import test_cluster\n"
        "with test_cluster.local_cluster(1, processes=False, protocol='tcp') as cluster:\n"
        "    input(cluster.scheduler_address + '\\n')"
    )
    options = {"stdin": PIPE, "stdout": PIPE, "text": True, "cwd": Path(__file__).parent}
    command = [sys.executable, "-c", program]
    with Popen(command, **options) as far, tasks_on(far.stdout.readline().strip()):
        threading.Timer(2, far.kill).start()
        with pytest.raises(ConnectionError, match="stopped answering"):
            Parallel()(delayed(time.sleep)(0.01) for _ in range(100_000))
