"""Datasets: their sources, cache, preparation as in the paper, and train/test splits."""
