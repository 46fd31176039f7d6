"""The benchmark `long`, on the parade. Its argument is the long video's minutes."""

import sys

from impact_cycle.backends.protocols import Models
from impact_cycle.evals.benchmarks import long
from tests.support import parade


def models():
    return Models(parade.ParadeModel(), parade.ParadeDetector())


if __name__ == "__main__":
    long.main(parade.write_parade, models, *map(float, sys.argv[1:]))
