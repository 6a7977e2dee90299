"""Published settings, tree-count selection and hyperparameter search."""
