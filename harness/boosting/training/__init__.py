"""Training: the boosting loop, supporting models, leaf estimation, bagging and early stopping."""
