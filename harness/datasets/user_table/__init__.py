"""Load a user's table file as a dataset with splits and diagnostics."""
