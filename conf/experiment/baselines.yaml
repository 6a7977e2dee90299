# The paper's Tables 2 and 8. It runs the top-level `models`, with `seeds` and `tuning`.
reference: catboost  # changes are reported against this model, and also against second_reference
second_reference: ours
