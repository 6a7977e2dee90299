# A baseline that predicts the class frequencies, or the target mean, of the training set.
label: Constant
library: sklearn
classifier: sklearn.dummy.DummyClassifier
regressor: sklearn.dummy.DummyRegressor
colour: "#999999"
marker: "X"
