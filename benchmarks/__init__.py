"""Every published figure, measured on whole processes. Run `python -m benchmarks --help`."""
