# Beyond the paper: current defaults, native categorical splits and early stopping.
models: [catboost_default, ours_default, lightgbm_default, xgboost_default]  # first: the reference
refit: true  # after early stopping, refit on all rows, so that every model trains on the same rows
