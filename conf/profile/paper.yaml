# @package _global_
# The paper's own protocol. It takes days: see the estimate that the run prints.
defaults:
  - override /tuning: search

profile_name: paper
default_datasets: [adult, amazon, click, epsilon, appetency, churn, internet, upselling, kick]
seeds: 5

ablation:
  seeds: 5
  learning_rate: 0.03
  max_trees: 5000
  stopping: {patience: 300, validation_share: 0.2, refit: true}

experiment:
  combinations: {models: [ours, catboost]}
  permutations: {models: [ours, catboost]}
  running_time: {rows: 320000, columns: 500, trees: [10, 1010]}
  prediction_shift: {repeats: 1000000, leakage_repeats: 100}
