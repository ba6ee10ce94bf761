"""Benchmarks. Run one as a module from the top of the checkout: `python -m tests.bench.speed -h`."""
