# The results of the paper (arXiv 1706.09516v5). Pairs are [logloss, zero-one loss].
protocol: {seeds: 5, trials: 50, folds: 5, max_trees: 5000}
versions: {catboost: "0.3", lightgbm: "0.1", xgboost: "0.6"}
datasets: [adult, amazon, click, epsilon, appetency, churn, internet, upselling, kick]
one_table: [appetency, churn, upselling]  # the KDD 2009 tasks share their features

losses:  # Table 8
  adult:     {catboost: [.2695, .1267],  lightgbm: [.2760, .1291],  xgboost: [.2754, .1280]}
  amazon:    {catboost: [.1394, .0442],  lightgbm: [.1636, .0533],  xgboost: [.1633, .0532]}
  click:     {catboost: [.3917, .1561],  lightgbm: [.3963, .1580],  xgboost: [.3962, .1581]}
  epsilon:   {catboost: [.2647, .1086],  lightgbm: [.2703, .114],   xgboost: [.2993, .1276]}
  appetency: {catboost: [.0715, .01768], lightgbm: [.0718, .01772], xgboost: [.0718, .01780]}
  churn:     {catboost: [.2319, .0719],  lightgbm: [.2320, .0723],  xgboost: [.2331, .0730]}
  internet:  {catboost: [.2089, .0937],  lightgbm: [.2231, .1017],  xgboost: [.2253, .1012]}
  upselling: {catboost: [.1662, .0490],  lightgbm: [.1668, .0491],  xgboost: [.1663, .0492]}
  kick:      {catboost: [.2855, .0949],  lightgbm: [.2957, .0991],  xgboost: [.2946, .0988]}

# In the following tables, pairs are changes in percent.
baselines:  # Table 2, against CatBoost
  adult:     {lightgbm: [2.4, 1.9], xgboost: [2.2, 1.0]}
  amazon:    {lightgbm: [17, 21],   xgboost: [17, 21]}
  click:     {lightgbm: [1.2, 1.2], xgboost: [1.2, 1.2]}
  epsilon:   {lightgbm: [1.5, 4.1], xgboost: [11, 12]}
  appetency: {lightgbm: [0.4, 0.2], xgboost: [0.4, 0.7]}
  churn:     {lightgbm: [0.1, 0.6], xgboost: [0.5, 1.6]}
  internet:  {lightgbm: [6.8, 8.6], xgboost: [7.9, 8.0]}
  upselling: {lightgbm: [0.3, 0.1], xgboost: [0.04, 0.3]}
  kick:      {lightgbm: [3.5, 4.4], xgboost: [3.2, 4.1]}

boosting_mode:  # Table 3, against Ordered
  adult:     {plain: [1.1, -0.1]}
  amazon:    {plain: [-0.6, -1.5]}
  click:     {plain: [-0.05, 0.19]}
  epsilon:   {plain: [0.6, 0.9]}
  appetency: {plain: [0.5, 1.5]}
  churn:     {plain: [-0.06, -0.17]}
  internet:  {plain: [3.9, 5.4]}
  upselling: {plain: [0.1, 0.4]}
  kick:      {plain: [-0.2, -0.1]}

target_statistics:  # Table 4, against ordered statistics
  adult:     {greedy: [1.1, 0.8], holdout: [2.1, 2.0],  leave_one_out: [5.5, 3.7]}
  amazon:    {greedy: [40, 32],   holdout: [8.3, 8.3],  leave_one_out: [4.5, 5.6]}
  click:     {greedy: [13, 6.7],  holdout: [1.5, 0.5],  leave_one_out: [2.7, 0.9]}
  appetency: {greedy: [24, 0.7],  holdout: [1.6, -0.5], leave_one_out: [8.5, 0.7]}
  churn:     {greedy: [12, 2.1],  holdout: [0.9, 1.3],  leave_one_out: [1.6, 1.8]}
  internet:  {greedy: [33, 22],   holdout: [2.6, 1.8],  leave_one_out: [27, 19]}
  upselling: {greedy: [57, 50],   holdout: [1.6, 0.9],  leave_one_out: [3.9, 2.9]}
  kick:      {greedy: [22, 28],   holdout: [1.3, 0.32], leave_one_out: [3.7, 3.3]}

raw_setting:  # Tables 9 and 10, against Plain CatBoost on the same encoded table
  adult:     {lightgbm: [-1.4, 0.2],  xgboost: [-1.7, -0.6], independent: [-1.1, 0.2],  aligned: [-2.1, -1.2]}
  amazon:    {lightgbm: [0.3, 0],     xgboost: [0.1, -0.2],  independent: [0.9, 0.9],   aligned: [0.8, -2.2]}
  click:     {lightgbm: [0.1, -0.1],  xgboost: [0, 0],       independent: [0, 0],       aligned: [0.1, 0]}
  appetency: {lightgbm: [-0.8, -1.0], xgboost: [-0.8, -0.4], independent: [-0.2, 0.2],  aligned: [-0.5, -0.3]}
  churn:     {lightgbm: [0.2, 0.7],   xgboost: [0.6, 1.6],   independent: [0.2, -0.1],  aligned: [0.3, 0.4]}
  internet:  {lightgbm: [0.4, 2.4],   xgboost: [1.4, 1.9],   independent: [-3.5, -3.2], aligned: [-2.8, -3.5]}
  upselling: {lightgbm: [-0.7, -0.4], xgboost: [-1.0, -0.2], independent: [-0.4, 0.3],  aligned: [-0.3, -0.1]}
  kick:      {lightgbm: [0.1, -0.4],  xgboost: [-0.3, -0.2], independent: [-0.2, -0.1], aligned: [-0.2, -0.3]}

# Figures 3 and 4: the mean change of logloss over the datasets, against a value of 1.
combinations: {2: -1.86, 3: -2.04}
permutations: {3: -0.19, 9: -0.38}

running_time:  # Table 6: seconds per tree on Epsilon, with 16 threads
  catboost: {plain: 1.1, ordered: 1.9}
  lightgbm: {plain: 1.1}
  xgboost: {plain: 3.9}
