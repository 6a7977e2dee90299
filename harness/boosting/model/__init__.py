"""The fitted model: tree ensemble, lookup tables, predictor and serialization. No training code."""
