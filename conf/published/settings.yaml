# The tuned settings from the authors' repository catboost/benchmarks (Apache-2.0), under their
# current names. The settings that they never varied are in conf/model/, except CatBoost's 16 CTR
# borders and CounterMax, where the current defaults apply.
adult:
  catboost:
    {n_estimators: 3472, bagging_temperature: 0.0252647, leaf_estimation_iterations: 1,
      l2_leaf_reg: 5.34676, learning_rate: 0.0312435, one_hot_max_size: 25, random_strength: 1}
  lightgbm:
    {n_estimators: 1589, bagging_fraction: 0.823126, feature_fraction: 0.615315, lambda_l1: 0.000904006,
      lambda_l2: 0, learning_rate: 0.016231, min_data_in_leaf: 2, min_sum_hessian_in_leaf: 0.0023528,
      num_leaves: 16}
  xgboost:
    {n_estimators: 2389, reg_alpha: 0, colsample_bylevel: 0.97422, colsample_bytree: 0.535464,
      learning_rate: 0.00415727, gamma: 0.00167308, reg_lambda: 0.000115617, max_depth: 8,
      min_child_weight: 1.79513e-07, subsample: 0.598159}
amazon:
  catboost:
    {n_estimators: 3924, bagging_temperature: 0.997481, leaf_estimation_iterations: 10,
      l2_leaf_reg: 2.8489, learning_rate: 0.0078171, one_hot_max_size: 0, random_strength: 1}
  lightgbm:
    {n_estimators: 3195, bagging_fraction: 0.753343, feature_fraction: 0.894272, lambda_l1: 0,
      lambda_l2: 0, learning_rate: 0.00230625, min_data_in_leaf: 43, min_sum_hessian_in_leaf: 3.76685e-07,
      num_leaves: 35}
  xgboost:
    {n_estimators: 2938, reg_alpha: 0, colsample_bylevel: 0.783737, colsample_bytree: 0.703851,
      learning_rate: 0.00240385, gamma: 0, reg_lambda: 0, max_depth: 10, min_child_weight: 9.9047,
      subsample: 0.815448}
appetency:
  catboost:
    {n_estimators: 679, bagging_temperature: 0.629657, leaf_estimation_iterations: 10,
      l2_leaf_reg: 7.93831, learning_rate: 0.0283149, one_hot_max_size: 0, random_strength: 1}
  lightgbm:
    {n_estimators: 924, bagging_fraction: 0.895681, feature_fraction: 0.511269, lambda_l1: 0.0138078,
      lambda_l2: 0, learning_rate: 0.0125388, min_data_in_leaf: 95, min_sum_hessian_in_leaf: 0.051122,
      num_leaves: 6}
  xgboost:
    {n_estimators: 1240, reg_alpha: 9.74795e-05, colsample_bylevel: 0.998515, colsample_bytree: 0.748072,
      learning_rate: 0.00726918, gamma: 0, reg_lambda: 0, max_depth: 3, min_child_weight: 12.5166,
      subsample: 0.84583}
churn:
  catboost:
    {n_estimators: 4609, bagging_temperature: 0.71988, leaf_estimation_iterations: 1,
      l2_leaf_reg: 1.18395, learning_rate: 0.00934576, one_hot_max_size: 0, random_strength: 1}
  lightgbm:
    {n_estimators: 4211, bagging_fraction: 0.779065, feature_fraction: 0.655579, lambda_l1: 4.31312e-06,
      lambda_l2: 3.28981, learning_rate: 0.00246813, min_data_in_leaf: 2, min_sum_hessian_in_leaf: 1.71324e-06,
      num_leaves: 19}
  xgboost:
    {n_estimators: 761, reg_alpha: 2.05275, colsample_bylevel: 0.763436, colsample_bytree: 0.612017,
      learning_rate: 0.0217806, gamma: 0.000760584, reg_lambda: 0, max_depth: 3, min_child_weight: 0.428331,
      subsample: 0.892327}
click:
  catboost:
    {n_estimators: 4935, bagging_temperature: 0.40998, leaf_estimation_iterations: 10,
      l2_leaf_reg: 6.2966, learning_rate: 0.0197458, one_hot_max_size: 0, random_strength: 20}
  lightgbm:
    {n_estimators: 684, bagging_fraction: 0.842066, feature_fraction: 0.670233, lambda_l1: 0.767741,
      lambda_l2: 0.107216, learning_rate: 0.0292633, min_data_in_leaf: 8, min_sum_hessian_in_leaf: 0.00454996,
      num_leaves: 45}
  xgboost:
    {n_estimators: 4058, reg_alpha: 0, colsample_bylevel: 0.97869, colsample_bytree: 0.671194,
      learning_rate: 0.0031377, gamma: 0.00610516, reg_lambda: 8.33594e-06, max_depth: 8,
      min_child_weight: 7.93295, subsample: 0.664933}
internet:
  catboost:
    {n_estimators: 1925, bagging_temperature: 0.127435, leaf_estimation_iterations: 1,
      l2_leaf_reg: 8.96346, learning_rate: 0.0176741, one_hot_max_size: 25, random_strength: 20}
  lightgbm:
    {n_estimators: 1828, bagging_fraction: 0.904601, feature_fraction: 0.995769, lambda_l1: 0.016013,
      lambda_l2: 0, learning_rate: 0.0068797, min_data_in_leaf: 16, min_sum_hessian_in_leaf: 1.27158e-05,
      num_leaves: 8}
  xgboost:
    {n_estimators: 2513, reg_alpha: 0, colsample_bylevel: 0.643755, colsample_bytree: 0.598229,
      learning_rate: 0.00408361, gamma: 0.0063464, reg_lambda: 0.000179649, max_depth: 5,
      min_child_weight: 0.246561, subsample: 0.811407}
kick:
  catboost:
    {n_estimators: 3105, bagging_temperature: 0.76899, leaf_estimation_iterations: 1,
      l2_leaf_reg: 6.41938, learning_rate: 0.0323154, one_hot_max_size: 0, random_strength: 1}
  lightgbm:
    {n_estimators: 3004, bagging_fraction: 0.761808, feature_fraction: 0.751537, lambda_l1: 0,
      lambda_l2: 0.0737159, learning_rate: 0.0019483, min_data_in_leaf: 4, min_sum_hessian_in_leaf: 3.77602e-06,
      num_leaves: 157}
  xgboost:
    {n_estimators: 4927, reg_alpha: 0, colsample_bylevel: 0.77017, colsample_bytree: 0.850457,
      learning_rate: 0.00105923, gamma: 1.47497e-07, reg_lambda: 0.000589641, max_depth: 9,
      min_child_weight: 0.000688311, subsample: 0.797651}
upselling:
  catboost:
    {n_estimators: 3243, bagging_temperature: 0.520381, leaf_estimation_iterations: 1,
      l2_leaf_reg: 1.00227, learning_rate: 0.0116048, one_hot_max_size: 0, random_strength: 1}
  lightgbm:
    {n_estimators: 2435, bagging_fraction: 0.89651, feature_fraction: 0.58043, lambda_l1: 0.00614358,
      lambda_l2: 0, learning_rate: 0.00444019, min_data_in_leaf: 109, min_sum_hessian_in_leaf: 1.02019e-05,
      num_leaves: 11}
  xgboost:
    {n_estimators: 3404, reg_alpha: 0.000220411, colsample_bylevel: 0.896012, colsample_bytree: 0.514224,
      learning_rate: 0.00289483, gamma: 0, reg_lambda: 0.0671495, max_depth: 5, min_child_weight: 4.11953,
      subsample: 0.770274}
