# @package _global_
# A smoke test of every experiment. It is too small to evaluate the paper's claims.
profile_name: smoke
default_datasets: [adult]
seeds: 1
max_trees: 60
max_train_rows: 4000

tuning:
  trials: 2
  folds: 2
  patience: 10

ablation:
  seeds: 1
  learning_rate: 0.25
  max_trees: 60
  stopping: {patience: 10, validation_share: 0.15, refit: false}

experiment:
  running_time: {rows: 4000, columns: 50, trees: [2, 22], repeats: 2}
  prediction_shift: {repeats: 5000, leakage_repeats: 5}
