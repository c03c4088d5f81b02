"""Searching on a Dask cluster. Dask schedules the jobs, and runs one again if its worker dies."""

from __future__ import annotations

import concurrent.futures
import contextlib
import functools
import threading
import time
import uuid
from collections.abc import Callable
from typing import Any

import cloudpickle
import distributed
from distributed.comm.core import CommClosedError

from . import _native
from ._compiled import Compiled
from ._session import Tallies, tallies

#: The seconds that the scheduler may be silent for, and that there may be no worker for.
SILENCE = 30.0
NO_WORKERS = 300.0
_PERIOD = 0.05
#: Dask pauses a worker at 80% of its memory limit, and kills it at 95%. Its jobs share this much of
#: the limit, less the bytes for the interpreter and for remembered calls.
_USABLE, _RESERVED, _LEAST_PER_JOB = 0.7, 300_000_000, 12_000_000

#: run.json, the network, and whether results are compared leniently.
_Packed = tuple[bytes, bytes, bool]


class Transport:
    """Sends jobs and waits for them. The native half calls it from one thread per job."""

    def __init__(self, client: distributed.Client, language: Compiled, found: Tallies) -> None:
        if not isinstance(client, distributed.Client) or client.asynchronous:
            raise TypeError(f"client must be a synchronous dask.distributed.Client, not {client!r}")
        self._client, self._language, self._tallies = client, language, found
        self._id, self._has_ended = uuid.uuid4().hex, threading.Event()
        self._slots, self._heard_at = 0, time.monotonic()
        self._staffed_at = self._heard_at
        #: A cluster that adapts starts a worker only for a task, and keeps one that holds a result.
        self._anchor: distributed.Future[Any] | None = None
        self.lost = 0

    def __enter__(self) -> Transport:
        threading.Thread(target=self._monitor, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._has_ended.set()
        if self._anchor is not None:
            self._anchor.release()

    def slots(self, is_interrupted: Callable[[], bool]) -> int:
        """The threads of all workers, once there is one."""
        if self._anchor is None:
            self._check()
            self._anchor = self._submit("greeting", uuid.uuid4)
        while not self._slots and not is_interrupted():
            self._check()
            time.sleep(_PERIOD)
        return self._slots

    def search(self, model: _Packed, job: str, is_interrupted: Callable[[], bool]) -> str | None:
        """What a worker found, or None if the job was given up."""
        self._check()
        # A job carries its model. As a dependency, that would draw all jobs to one worker.
        work = functools.partial(_perform, self._id, self._parcel, model, job)
        future, is_done = self._submit("dreamcoder", work), threading.Event()
        try:
            future.add_done_callback(lambda _: is_done.set())
            while not is_done.wait(_PERIOD):
                if is_interrupted():
                    return None
                self._check()
            found, remote = future.result(timeout=SILENCE)
        except distributed.KilledWorker:
            self.lost += 1
            return None
        except (
            concurrent.futures.CancelledError,
            distributed.TimeoutError,
            CommClosedError,
        ) as error:
            raise _lost(repr(error)) from error
        finally:
            future.release()
        self._tallies.extend(tally for tally in remote if tally not in self._tallies)
        return str(found)

    def _submit(self, name: str, work: Callable[[], Any]) -> distributed.Future[Any]:
        key = f"{name}-{uuid.uuid4().hex}"
        try:
            future: distributed.Future[Any] = self._client.submit(work, key=key, pure=False)
        except Exception as error:
            raise _lost(repr(error)) from error
        return future

    @functools.cached_property
    def _parcel(self) -> bytes:
        """It is made late, when the language has met the classes in the tasks."""
        try:
            return bytes(cloudpickle.dumps(self._language))
        except Exception as error:
            raise TypeError(f"the language cannot be sent to the workers: {error}") from error

    def _check(self) -> None:
        now = time.monotonic()
        if self._client.status != "running":
            raise _lost(f"the client is {self._client.status}")
        if now - self._heard_at > SILENCE:
            raise _lost(f"it has not answered for {SILENCE:.0f} s")
        if now - self._staffed_at > NO_WORKERS:
            raise TimeoutError(
                f"the Dask cluster has had no worker for {NO_WORKERS:.0f} s; "
                "if its jobs are queued, call client.wait_for_workers(1) first"
            )

    def _monitor(self) -> None:
        """Asking a scheduler that is gone can take for ever, so it has a thread of its own."""
        while True:
            with contextlib.suppress(Exception):
                self._slots = sum(self._client.nthreads().values())
                self._heard_at = time.monotonic()
                self._staffed_at = self._heard_at if self._slots else self._staffed_at
            if self._has_ended.wait(10 * _PERIOD):
                return


def _lost(reason: str) -> ConnectionError:
    return ConnectionError(f"the Dask scheduler was lost: {reason}")


def _perform(run: str, parcel: bytes, model: _Packed, job: str) -> tuple[str, Tallies]:
    worker = distributed.get_worker()
    key = worker.get_current_task()

    def stop_if_cancelled() -> None:
        task = worker.state.tasks.get(key)
        if task is None or task.state == "cancelled":
            raise concurrent.futures.CancelledError

    found = _worker(run, parcel, model).perform(job, _memory_of_job(worker), stop_if_cancelled)
    return found, tallies(_language(run, parcel))


def _memory_of_job(worker: distributed.Worker) -> int | None:
    if not (limit := worker.memory_manager.memory_limit):
        return None
    return max(int(_USABLE * limit - _RESERVED) // int(worker.state.nthreads), _LEAST_PER_JOB)


@functools.lru_cache(maxsize=2)
def _worker(run: str, parcel: bytes, model: _Packed) -> _native.Worker:
    return _native.Worker(_language(run, parcel).native, *model)


@functools.lru_cache(maxsize=1)
def _language(run: str, parcel: bytes) -> Compiled:
    """Each `run` has its own, so that it remembers no calls from an earlier one."""
    language: Compiled = cloudpickle.loads(parcel)
    return language
