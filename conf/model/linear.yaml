# Logistic or ridge regression on standardized numeric and one-hot encoded categorical columns.
label: Linear
library: sklearn
classifier: sklearn.linear_model.LogisticRegression
regressor: sklearn.linear_model.Ridge
categoricals: one_hot
colour: "#555555"
marker: "v"
settings:
  max_iter: 1000
