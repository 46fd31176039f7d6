"""The benchmark `dense`, on the real commands. Its argument scales the videos' length."""

import sys

from typer.main import get_command

from impact_cycle import cli
from impact_cycle.evals.benchmarks import dense

PROGRAM = get_command(cli.app)


def run(arguments):
    PROGRAM.main(arguments, standalone_mode=False)


if __name__ == "__main__":
    dense.main(run, *map(float, sys.argv[1:]))
