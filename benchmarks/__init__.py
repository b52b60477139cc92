"""Benchmarks on public data. `nox -s bench -- --data FOLDER` runs them."""
