"""The display names of the metrics in a comparison's report."""

# For running text. The keys are the values of `Task.loss_name`.
LOSS_LABELS = {"logloss": "logloss", "rmse": "RMSE"}

# For table headings. The keys are columns of scores.csv.
CLASSIFICATION_HEADINGS = {"logloss": "Logloss", "zero_one": "Zero-one", "auc": "AUC"}
REGRESSION_HEADINGS = {"rmse": "RMSE", "mae": "MAE"}
