"""How fast grading is, beside its peers and its floor. Run `python -m benchmarks --help` in a checkout, on Linux."""
