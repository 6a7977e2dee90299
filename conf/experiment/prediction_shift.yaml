# The paper's Theorem 1 and its two target leakage counterexamples, by simulation. It needs no dataset.
c1: 2
c2: 1
sample_sizes: [12, 16, 24, 32, 48, 64]
repeats: 40000
leakage_rows: 1000
leakage_repeats: 20
seed: 0
