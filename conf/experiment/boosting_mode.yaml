# The paper's Table 3: Plain against Ordered boosting.
models: [ours, catboost]
