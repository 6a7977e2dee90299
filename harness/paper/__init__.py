"""The reproduction of the paper: its experiments, its claims and the report."""
