# The paper's Figure 2: Plain against Ordered on seeded subsamples of the training set.
models: [ours, catboost]
fractions: [0.04, 0.12, 0.35, 1]
fewest_rows: 200         # the minimum sample size; smaller samples are skipped
extra_seeds_below: 0.15  # a sample k times smaller than this fraction gets k times the seeds
