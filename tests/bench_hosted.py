from tests.benchmarks.hosted import verify  # noqa: F401
