# The paper's Table 6: seconds per tree, with no other fit running.
models: [catboost, ours, lightgbm, xgboost]  # the first is the reference
dataset: epsilon  # if the run includes it; otherwise a generated dense table of this size:
rows: 100000
columns: 100
trees: [2, 82]    # the difference of two fits excludes the time for binning
repeats: 3
settings:  # by library: 64 leaves, 128 borders, no sampling
  catboost: {learning_rate: 0.05, bootstrap_type: "No", leaf_estimation_iterations: 1}
  ours: {learning_rate: 0.05, bagging_temperature: 0, leaf_steps: 1}
  lightgbm: {learning_rate: 0.05, num_leaves: 64, max_bin: 129}
  xgboost: {learning_rate: 0.05, max_bin: 129}
