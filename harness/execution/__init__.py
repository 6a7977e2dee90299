"""Fit specifications, the executors that run them, and the store that caches their results."""
