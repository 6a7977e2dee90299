# CatBoost with its current defaults, native categorical features and early stopping.
label: CatBoost (default)
library: catboost
colour: "#e69f00"
marker: "s"
settings:
  n_estimators: 1000
  max_ctr_complexity: 4  # the default, which CatBoost would lower to 1 under max_trees below 200
stopping: {patience: 50, validation_share: 0.15, refit: true}
search:  # for `harness compare tuning=search`
  learning_rate: {draw: log_uniform, values: [0.02, 0.3]}
  depth: {draw: integer, values: [3, 8]}
  l2_leaf_reg: {draw: log_uniform, values: [0.5, 50]}
  rsm: {draw: uniform, values: [0.3, 1]}
  max_ctr_complexity: {draw: integer, values: [1, 4]}
