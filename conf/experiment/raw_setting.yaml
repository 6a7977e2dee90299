# The paper's Tables 9 and 10: every library on the same pre-encoded table.
models: [catboost, ours, lightgbm, xgboost]  # the first is the reference
settings:  # by library, matched as closely as their parameters allow
  catboost: {depth: 6, border_count: 255, random_strength: 0, bootstrap_type: Bernoulli, subsample: 0.8}
  # No uniform row sampling: this temperature gives the weight variance of an 80% subsample.
  ours: {max_depth: 6, max_bins: 255, random_strength: 0, bagging_temperature: 0.5}
  lightgbm:
    {max_depth: 6, num_leaves: 64, min_data_in_leaf: 20, min_sum_hessian_in_leaf: 1, lambda_l2: 3,
     bagging_fraction: 0.8}
  xgboost: {max_depth: 6, reg_lambda: 3, subsample: 0.8}
