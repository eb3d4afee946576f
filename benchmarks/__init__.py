"""Times sparsevision beside its peers. Run it with `scripts/benchmark`."""
