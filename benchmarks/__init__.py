"""Benchmarks of the engine against other libraries. docs/performance.md describes the method."""
