"""Runs the papers' experiments and compares them with pinned results. Run it with `scripts/reproduce`."""
