"""Protocols, the runner, the cache and statistics. It sees only scikit-learn's estimator interface."""
