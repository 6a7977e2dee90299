# LightGBM as the paper ran it: its 2017 defaults, and one ordered target statistic per categorical
# column.
label: LightGBM
library: lightgbm
categoricals: ordered_statistic
colour: "#009e73"
marker: "^"
settings:
  learning_rate: 0.1
  num_leaves: 127
  min_data_in_leaf: 100
  min_sum_hessian_in_leaf: 10
  boost_from_average: false  # the 2017 version's baseline probability was 0.5
  bagging_freq: 1  # required for bagging_fraction to take effect

tuned: true
published_as: lightgbm
search:
  learning_rate: {draw: log_uniform, values: [9.119e-4, 1]}                 # from e^-7
  num_leaves: {draw: log_integer, values: [2, 1097]}                        # to e^7
  feature_fraction: {draw: uniform, values: [0.5, 1]}
  bagging_fraction: {draw: uniform, values: [0.5, 1]}
  min_sum_hessian_in_leaf: {draw: log_uniform, values: [1.125e-7, 148.4]}   # e^-16 to e^5
  min_data_in_leaf: {draw: log_integer, values: [1, 403]}                   # to e^6
  lambda_l1: {draw: zero_or_log_uniform, values: [1.125e-7, 7.389]}         # e^-16 to e^2
  lambda_l2: {draw: zero_or_log_uniform, values: [1.125e-7, 7.389]}
