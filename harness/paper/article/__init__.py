"""The report of a run: scorecard, experiment sections and appendix."""
