"""Searching on a real Dask cluster of two processes, on loopback alone."""

import json
import os
import resource
import signal
import sys
import threading
import time
from pathlib import Path

import cloudpickle
import dask
import dreamcoder as dc
import languages
import pytest
from distributed import Client, LocalCluster
from languages import arithmetic, polynomials, task

QUICK = {"steps": 20_000, "iterations": 3, "seed": 5}
# The workers cannot import the tests.
cloudpickle.register_pickle_by_value(languages)
cloudpickle.register_pickle_by_value(sys.modules[__name__])


def start(n_workers=2, **options):
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        protocol="tcp://",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        **options,
    )


@pytest.fixture(scope="module")
def client():
    with start() as cluster, Client(cluster) as client:
        yield client


def stored(folder):
    """All of a run but its timings."""
    manifest = json.loads(Path(folder, "run.json").read_text())
    network = Path(folder, manifest["network"]).read_bytes()
    return manifest["library"], manifest["beams"], network


def jobs_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def when(condition, action):
    def wait():
        deadline = time.monotonic() + 60
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.005)
        action()

    thread = threading.Thread(target=wait)
    thread.start()
    return thread


def test_a_built_in_language_learns_as_it_does_locally(client):
    before, options = jobs_done(client), {**QUICK, "batch": 24, "test": []}
    assert dc.learn("list", out="remote", client=client, **options).library
    dc.learn("list", out="local", **options)
    assert stored("remote") == stored("local")
    assert jobs_done(client) - before >= 3 * 24


def test_a_killed_worker_changes_nothing(client, folder):
    """The worker is killed inside a search of the second cycle."""
    here, manifest, marker = os.getpid(), folder / "remote/run.json", folder / "killed"

    def add(a: int, b: int) -> int:
        is_due = os.getpid() != here and a == 2 and not marker.exists()
        if is_due and json.loads(manifest.read_text())["cycles"]:
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return a + b

    language = dc.Language()
    language.constant("1", 1)
    language.primitive(add)
    language.primitive(languages.mul)
    tasks = [*polynomials(), task("noise", lambda x: -x, [2, 17, 23])]
    assert dc.learn(language, tasks, out="remote", client=client, **QUICK).library
    dc.learn(language, tasks, out="local", **QUICK)
    assert marker.exists()
    assert stored("remote") == stored("local")
    client.wait_for_workers(2)


def test_tasks_and_arc_are_solved_on_the_workers(client):
    before, model = jobs_done(client), dc.Model(arithmetic())
    remote, local = (
        model.solve_all(polynomials(), steps=500, client=one) for one in (client, None)
    )
    assert [(one.steps, one.reason, str(one.solution)) for one in remote] == [
        (one.steps, one.reason, str(one.solution)) for one in local
    ]
    result = dc.arc(steps=3_000, client=client)
    assert result == dc.arc(steps=3_000)
    assert result.score["solved"] > 0
    greetings = 2
    assert jobs_done(client) - before == greetings + len(remote) + result.score["tasks"]


def test_failures_on_the_workers_are_reported(client):
    language = arithmetic()
    language.primitive(lambda x: x / 0, name="broken", type="int -> int")
    with pytest.warns(dc.DreamcoderWarning, match="`broken` always failed.*ZeroDivisionError"):
        dc.solve(language, task("t", lambda x: x + 2), steps=500, client=client)


def test_an_interrupt_frees_the_workers(client):
    def busy():
        return any(client.processing().values())

    thread = when(busy, lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        dc.solve(arithmetic(), task("noise", lambda x: -x), time=3600, client=client)
    thread.join()
    names = client.scheduler_info()["workers"]
    assert all(client.submit(abs, 1, workers=name, pure=False).result(30) for name in names)


def test_a_lost_scheduler_raises_and_keeps_the_finished_cycles():
    def has_cycle():
        return Path("run/network-1.safetensors").exists()

    impatient = dask.config.set({"distributed.comm.timeouts.connect": "3s"})
    with impatient, start() as cluster, Client(cluster.scheduler_address) as client:
        thread = when(has_cycle, lambda: cluster.sync(cluster.scheduler.close))
        with pytest.raises(ConnectionError, match="scheduler was lost") as caught:
            dc.learn(
                arithmetic(), polynomials(), steps=20_000, iterations=999, out="run", client=client
            )
        thread.join()
    assert len(dc.load("run", arithmetic()).cycles) == len(caught.value.model.cycles) >= 1


def test_a_cluster_that_adapts_grows_from_no_workers():
    hard = [task(f"noise {n}", lambda x, n=n: x**7 * 31 % 1009 + n) for n in range(24)]
    with start(n_workers=0) as cluster, Client(cluster) as client:
        cluster.adapt(minimum=0, maximum=2, interval="100ms", target_duration="100ms")
        model = dc.learn(arithmetic(), polynomials(), time=2, client=client)
        assert model.solutions
        backlogs = []
        watcher = when(
            lambda: len(cluster.scheduler.tasks) > 12,
            lambda: backlogs.append(len(cluster.scheduler.tasks)),
        )
        attempts = dc.Model("list").solve_all(hard, time=0.3, client=client)
        watcher.join()
        assert len(attempts) == 24 and backlogs[0] > 12
        assert len(cluster.scheduler.total_nthreads_history) > 2


def test_a_job_keeps_within_the_memory_of_its_worker():
    noise = dc.Task("noise", [(([x, x + 3, 7],), [x**5 % 97, x**3 % 89]) for x in range(20)])
    with start(n_workers=1, memory_limit="500MB") as cluster, Client(cluster) as client:
        [attempt] = dc.Model("list").solve_all([noise], steps=100_000_000, client=client)
        [peak] = client.run(lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss).values()
    assert attempt.reason.startswith("out of steps") and peak < 400_000
