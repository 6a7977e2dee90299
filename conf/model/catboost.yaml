# CatBoost as the paper ran it. The current defaults differ: see catboost_default.
label: CatBoost
library: catboost
colour: "#e69f00"
marker: s
settings:
  boosting_type: Ordered
  bootstrap_type: Bayesian  # required for bagging_temperature to take effect
  learning_rate: 0.03
  depth: 6
  border_count: 128
  l2_leaf_reg: 3
  # Set explicitly, because CatBoost lowers both defaults in runs of under 200 trees.
  max_ctr_complexity: 4
  leaf_estimation_iterations: 10

tuned: true
published_as: catboost
search:
  learning_rate: {draw: log_uniform, values: [9.119e-4, 1]}  # from e^-7
  l2_leaf_reg: {draw: log_uniform, values: [1, 10]}
  bagging_temperature: {draw: uniform, values: [0, 1]}
  random_strength: {draw: choice, values: [1, 20]}
  one_hot_max_size: {draw: choice, values: [0, 25]}
  leaf_estimation_iterations: {draw: choice, values: [1, 10]}
