"""A real scheduler and two worker processes on loopback."""

import os
import shutil
import signal
import socket
import threading
import time

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from extract.errors import UserError
from extract.jobs import run_each
from pipeline.dask_cluster import slurm_cluster
from pipeline.demo.corpus import write_corpus
from pipeline.runner import run_stage
from pipeline.settings import ComputeSettings
from pipeline.study import Study
from pipeline.workers import workers

PARAMS = """
corpus: {folder: ../corpus, manifest: ../corpus/manifest.csv}
face: {backend: mesh}
classify: {trees: 20, protocols: [nested]}
"""
COMPARED = ("features/features", "classify/predictions", "explain/importance")


def run_study(root, compute, before=lambda stage: None):
    root.mkdir()
    (root / "params.yaml").write_text(f"{PARAMS}compute: {compute}")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        patch.setenv("EMOFUSE_CACHE", str(root / "cache"))
        for stage in ("index", "voice", "face", "features", "folds", "classify", "explain"):
            before(stage)
            run_stage(stage, root)
    return Study(root)


def kill_a_worker_midway(client, killed):
    """Once a task has finished, and while another is running."""

    def progress(dask_scheduler):
        busy = [worker.address for worker in dask_scheduler.workers.values() if worker.processing]
        return sum(prefix.state_counts["memory"] for prefix in dask_scheduler.task_prefixes.values()), busy

    client.wait_for_workers(2)
    pids, (before, _) = client.run(os.getpid), client.run_on_scheduler(progress)

    def wait_and_kill():
        for _ in range(12_000):
            finished, busy = client.run_on_scheduler(progress)
            if finished > before and busy:
                os.kill(pids[busy[0]], signal.SIGKILL)
                killed.append(busy[0])
                return
            time.sleep(0.005)

    threading.Thread(target=wait_and_kill, daemon=True).start()


def test_a_cluster_gives_the_local_results_even_when_workers_are_killed(tmp_path):
    write_corpus(tmp_path / "corpus", actors=4, takes=1)
    local = run_study(tmp_path / "local", "{workers: 1}")
    killed = []
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        remote = run_study(
            tmp_path / "remote",
            f"{{scheduler: '{cluster.scheduler_address}'}}",
            before=lambda stage: stage in ("face", "classify") and kill_a_worker_midway(client, killed),
        )
    assert len(killed) == 2
    for name in COMPARED:
        pd.testing.assert_frame_equal(remote.load(name), local.load(name), check_exact=True)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr("pipeline.dask_cluster._SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        compute = ComputeSettings(scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(UserError, match="No Dask scheduler answers"), workers(compute):
            pass


def test_slurm_jobs_run_one_single_threaded_worker_per_core(tmp_path, monkeypatch):
    # These stand-ins run the submitted script on this computer.
    commands = {
        "sbatch": f'cp "$1" {tmp_path}/job; setsid bash {tmp_path}/job &>/dev/null & echo $!',
        "scancel": "kill -- -$1",
    }
    for name, script in commands.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    on_loopback = {"host": "127.0.0.1", "dashboard_address": None, "dashboard": False}
    compute = ComputeSettings(
        slurm={"cores": 2, "memory": "4GB", "queue": "short", "scheduler_options": on_loopback}, jobs=1
    )
    with workers(compute):
        assert os.getpid() not in set(run_each(lambda _: os.getpid(), range(4), label="Asking"))
    job = (tmp_path / "job").read_text()
    assert all(part in job for part in ("-p short", "--nthreads 1", "--nworkers 2"))


@pytest.mark.skipif(bool(shutil.which("sbatch")), reason="SLURM is installed")
def test_slurm_where_there_is_none_is_named():
    with pytest.raises(UserError, match="`sbatch` is not here"):
        slurm_cluster(ComputeSettings(slurm={"cores": 2}))
