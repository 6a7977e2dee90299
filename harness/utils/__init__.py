"""Atomic writes, NumPy archives, paths, the memory limit, and format 1 pickles."""
