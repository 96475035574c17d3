"""The optimiser beside its peers: run `python -m benchmarks.optimizer --help`."""
