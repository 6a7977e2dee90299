# The scorecard's thresholds, fixed before any run. docs/statistics.md defines each rule.
claims:
  tolerance: 0.25       # an effect size matches if its interval is within this fraction of the paper's
  partly_share: 0.5     # a universal claim is partly reproduced if it holds in this fraction of cases
  papers_alpha: 0.01    # the significance level of the paper's claim
  fewest_datasets: 3    # the minimum number of the paper's datasets for a claim about a mean
  rare_share: 0.1       # rare levels: a column has this fraction of its rows in levels of 5 rows or fewer
  frequent_share: 0.001 # frequent levels: no column has more than this fraction in such levels
  theorem_tolerance: 0.1  # the equivalence margin, as a fraction of the value in Theorem 1
