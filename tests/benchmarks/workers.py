"""The benchmark `workers`. Its argument is the number of videos for each worker.

Real `worker` processes on a PostgreSQL of our own, and a loopback provider with 1 s of latency.
"""

import os
import signal
import sys
from contextlib import contextmanager
from functools import partial

from impact_cycle import Workspace
from impact_cycle.evals.benchmarks import workers
from impact_cycle.evals.benchmarks.measuring import scratch_folder
from tests.support import postgres
from tests.support.data_sets import write_streets
from tests.support.loopback import running_provider
from tests.support.processes import launch, until


@contextmanager
def team(cluster, size):
    os.environ["IMPACT_CYCLE_STORE"] = cluster.new_database()
    workspace, running = Workspace(), [launch("worker") for _ in range(size)]
    try:
        until(lambda: all("Working for" in worker.said for worker in running))
        yield workspace
    finally:
        for worker in running:
            worker.send_signal(signal.SIGTERM)
            worker.communicate()


if __name__ == "__main__":
    if why := postgres.missing():
        sys.exit(why)
    os.environ["OPENAI_API_KEY"] = "none"
    with (
        scratch_folder() as folder,
        postgres.running_postgres() as cluster,
        running_provider() as provider,
    ):
        provider.latency = 1.0
        sizes = map(int, sys.argv[1:])
        workers.main(partial(team, cluster), write_streets, provider, folder, *sizes)
