# The paper's Figure 3: the maximum size of a feature combination, c_max.
models: [ours]  # catboost is also supported
values: [1, 2, 3, 4]
