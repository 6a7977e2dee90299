# LightGBM with its current defaults, native categorical features and early stopping.
label: LightGBM (default)
library: lightgbm
colour: "#009e73"
marker: "^"
settings:
  n_estimators: 1000
stopping: {patience: 50, validation_share: 0.15, refit: true}
search:  # for `harness compare tuning=search`
  learning_rate: {draw: log_uniform, values: [0.02, 0.3]}
  num_leaves: {draw: log_integer, values: [4, 256]}
  lambda_l2: {draw: log_uniform, values: [0.01, 50]}
  feature_fraction: {draw: uniform, values: [0.3, 1]}
  min_data_in_leaf: {draw: log_integer, values: [2, 200]}
