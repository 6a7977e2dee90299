"""Models that the tests add to a comparison by import path."""

import pickle

from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

from harness.models.adapters.base import Adapter, ModelSummary


class FailingClassifier(DummyClassifier):
    """Raises in `fit` on the second split, whose seed is 1."""

    def fit(self, X, y):
        if self.random_state == 1:
            raise ValueError("injected failure")
        return super().fit(X, y)


class LogisticAdapter(Adapter):
    """The minimal adapter of a library that is not built in."""

    @classmethod
    def get_setting_names(cls, estimator_config):
        return {"max_iter"}

    def fit(self, train, categorical_indices, validation):
        self.model = LogisticRegression(**self.estimator_config.settings).fit(
            train.features, train.target
        )

    def predict(self, features):
        return self.predict_with_sklearn_api(features)

    def build_summary(self):
        return ModelSummary(None, [], self.model.get_params(), len(pickle.dumps(self.model)))
