# XGBoost with its current defaults, native categorical features and early stopping.
label: XGBoost (default)
library: xgboost
colour: "#b5367a"
marker: "D"
settings:
  n_estimators: 1000
stopping: {patience: 50, validation_share: 0.15, refit: true}
search:  # for `harness compare tuning=search`
  learning_rate: {draw: log_uniform, values: [0.02, 0.3]}
  max_depth: {draw: integer, values: [2, 10]}
  reg_lambda: {draw: log_uniform, values: [0.01, 50]}
  colsample_bytree: {draw: uniform, values: [0.3, 1]}
  min_child_weight: {draw: log_uniform, values: [0.1, 50]}
