"""Simulations of the paper's theoretical results, on generated data."""
