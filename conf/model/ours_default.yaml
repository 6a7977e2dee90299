# Our estimator with default parameters: it selects its own learning rate and tree count.
label: Ours (default)
library: ours
colour: "#56a0e0"
marker: h
search:  # for `harness compare tuning=search`
  learning_rate: {draw: log_uniform, values: [0.02, 0.3]}
  max_depth: {draw: integer, values: [3, 8]}
  l2_regularization: {draw: log_uniform, values: [0.5, 50]}
  column_share: {draw: uniform, values: [0.3, 1]}
  max_combination_size: {draw: integer, values: [1, 4]}
