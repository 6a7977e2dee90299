"""The base classes of the experiments, and their planning and reporting helpers."""
