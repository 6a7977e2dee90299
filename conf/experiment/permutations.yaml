# The paper's Figure 4: the number of permutations, s.
models: [ours]  # catboost is also supported
values: [1, 3, 9]
