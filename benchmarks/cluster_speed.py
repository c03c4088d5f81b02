"""The same counted searches on two local threads and on two Dask workers, on loopback."""

import random
import statistics
import time
from typing import Any

import dreamcoder as dc
from distributed import Client, LocalCluster
from list_language import language

JOBS = 8
#: About a second each.
STEPS = {"Rust": 6_000_000, "Python": 400_000}


def noise(seed: int) -> dc.Task:
    """No program fits, so its search uses all its steps."""
    generator = random.Random(seed)

    def numbers() -> list[int]:
        return [generator.randrange(100) for _ in range(generator.randint(3, 7))]

    return dc.Task(f"noise {seed}", [((numbers(),), numbers()) for _ in range(10)])


def timed(model: dc.Model, **options: Any) -> tuple[float, float]:
    """The seconds for all jobs, and for a typical one."""
    start = time.monotonic()
    attempts = model.solve_all(map(noise, range(JOBS)), progress=False, **options)
    return time.monotonic() - start, statistics.median(one.seconds or 0 for one in attempts)


def main() -> None:
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        protocol="tcp://",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
    )
    with cluster, Client(cluster) as client:
        for name, model in [("Rust", dc.Model("list")), ("Python", dc.Model(language))]:
            ways = {"1 thread": {"threads": 1}, "2 threads": {"threads": 2}}
            seconds = {
                way: timed(model, steps=STEPS[name], **options)
                for way, options in {**ways, "2 workers": {"client": client}}.items()
            }
            for way, (total, each) in seconds.items():
                share = seconds["2 threads"][0] / total
                print(f"{name}, {way}: {total:.1f} s, {each:.1f} s a job, {share:.0%} of 2 threads")


if __name__ == "__main__":
    main()
