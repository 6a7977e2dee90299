# The paper's Table 4. CatBoost implements only ordered target statistics, so this needs our engine.
models: [ours]
statistics: [greedy, holdout, leave_one_out]  # each is compared with ordered
