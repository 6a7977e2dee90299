# XGBoost as the paper ran it, with one ordered target statistic per categorical column. The 2017
# version used exact greedy split finding: model.xgboost.tree_method=exact, several times slower.
label: XGBoost
library: xgboost
categoricals: ordered_statistic
colour: "#b5367a"
marker: D
settings:
  learning_rate: 0.3
  max_depth: 6
  base_score: 0.5  # the 2017 version's baseline probability was 0.5

tuned: true
published_as: xgboost
search:
  learning_rate: {draw: log_uniform, values: [9.119e-4, 1]}            # from e^-7
  max_depth: {draw: integer, values: [2, 10]}
  subsample: {draw: uniform, values: [0.5, 1]}
  colsample_bytree: {draw: uniform, values: [0.5, 1]}
  colsample_bylevel: {draw: uniform, values: [0.5, 1]}
  min_child_weight: {draw: log_uniform, values: [1.125e-7, 148.4]}     # e^-16 to e^5
  reg_alpha: {draw: zero_or_log_uniform, values: [1.125e-7, 7.389]}    # e^-16 to e^2
  reg_lambda: {draw: zero_or_log_uniform, values: [1.125e-7, 7.389]}
  gamma: {draw: zero_or_log_uniform, values: [1.125e-7, 7.389]}
