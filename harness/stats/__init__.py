"""Metrics, paired hypothesis tests and verdicts, as pure functions of arrays."""
