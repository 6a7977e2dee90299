# Each model's settings from conf/model/; cross-validation selects the tree count.
method: defaults
