# The paper's algorithm, from scratch. Other settings come from the engine's PAPER_SETTINGS.
label: Ours
library: ours
colour: "#0b3c7a"
marker: o
settings:
  algorithm: paper
  max_bins: 129  # CatBoost's 128 borders
  leaf_steps: 10

tuned: true
published_as: catboost
published_names:
  l2_leaf_reg: l2_regularization
  leaf_estimation_iterations: leaf_steps
search:  # CatBoost's space
  learning_rate: {draw: log_uniform, values: [9.119e-4, 1]}
  l2_regularization: {draw: log_uniform, values: [1, 10]}
  bagging_temperature: {draw: uniform, values: [0, 1]}
  random_strength: {draw: choice, values: [1, 20]}
  one_hot_max_size: {draw: choice, values: [0, 25]}
  leaf_steps: {draw: choice, values: [1, 10]}
