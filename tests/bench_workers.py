"""Four workers against one: `python -m tests.bench_workers [VIDEOS_EACH]`.

Real `worker` processes on a PostgreSQL of our own, and a loopback provider with 1 s of latency.
"""

import json
import os
import signal
import sys
import tempfile
import time
from pathlib import Path

from impact_cycle.storage.store import Store
from impact_cycle.workspace.batch import Batch
from tests.support import postgres
from tests.support.data_sets import write_streets
from tests.support.loopback import running_provider
from tests.support.processes import launch, until

LATENCY = 1.0


def run_batch(folder, store, provider):
    """Seconds from the first look at the folder to the last video's end."""
    began = time.monotonic()
    flags = {"backend": "openai", "base_url": provider.urls["openai"]}
    batch = Batch(folder, None, store, None, flags)
    batch.enqueue()
    sessions = [row.id for row in store.sessions()]
    until(lambda: not store.database.queued(sessions))
    seconds = time.monotonic() - began
    assert {outcome.state for outcome in batch.outcomes()} <= {"done", "waiting"}
    return seconds


def measure(workers, videos_each, cluster, provider, folder):
    os.environ["IMPACT_CYCLE_STORE"] = cluster.new_database()
    store, videos = Store(), workers * videos_each
    write_streets(folder / "warm", workers)
    write_streets(folder / "timed", videos, first=workers)
    running = [launch("worker") for _ in range(workers)]
    try:
        until(lambda: all("Working for" in worker.said for worker in running))
        run_batch(folder / "warm", store, provider)
        provider.calls.clear()
        seconds = run_batch(folder / "timed", store, provider)
    finally:
        for worker in running:
            worker.send_signal(signal.SIGTERM)
            worker.communicate()
    return {
        "videos": videos,
        "seconds": round(seconds, 1),
        "requests_a_video": round(len(provider.calls) / videos, 1),
        "videos_an_hour": round(3600 * videos / seconds),
    }


def main():
    if why := postgres.missing():
        print(json.dumps({"skipped": why}))
        return
    videos_each = int(sys.argv[1]) if sys.argv[1:] else 6
    for name in [name for name in os.environ if name.startswith(("IMPACT_CYCLE_", "PG"))]:
        del os.environ[name]
    with (
        tempfile.TemporaryDirectory() as name,
        postgres.running_postgres() as cluster,
        running_provider() as provider,
    ):
        os.environ.update(OPENAI_API_KEY="none", LANGSMITH_TRACING="false", XDG_DATA_HOME=name)
        provider.latency = LATENCY
        one, four = (measure(n, videos_each, cluster, provider, Path(name, str(n))) for n in (1, 4))
    ratio = round(four["videos_an_hour"] / one["videos_an_hour"], 2)
    print(json.dumps({"one_worker": one, "four_workers": four, "ratio": ratio}))


if __name__ == "__main__":
    main()
