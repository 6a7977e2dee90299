"""From input columns to binned features: binning, target statistics, combinations and hashing."""
