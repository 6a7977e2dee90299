"""Growing one oblivious tree: candidates, sampling, partitioning, histograms and split scores."""
