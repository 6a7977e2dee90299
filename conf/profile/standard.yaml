# @package _global_
# Every experiment, at a size that suits a laptop.
profile_name: standard
default_datasets: [adult, amazon, click, click_small, appetency, churn, internet, upselling, kick]
seeds: 3

tuning:
  trials: 20
  folds: 3
  patience: 100

ablation:
  seeds: 5
  catboost_seeds: 3
  learning_rate: 0.15
  max_trees: 1000
  stopping: {patience: 40, validation_share: 0.15, refit: false}
