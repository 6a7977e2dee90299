# The tuned settings and tree counts from the paper's authors. Where they published none,
# only the tree count is tuned, as with tuning=defaults.
method: published
