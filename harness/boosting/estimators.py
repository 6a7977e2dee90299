"""The scikit-learn classifier and regressor."""

import itertools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted

from harness.boosting.custom_loss import CustomLoss
from harness.boosting.docstrings import CLASSIFIER_DOCSTRING, REGRESSOR_DOCSTRING
from harness.boosting.features.target_statistics import MAX_ROWS
from harness.boosting.losses import Loss, create_default_loss
from harness.boosting.model import serialization
from harness.boosting.model.model_file import FittedModel, read_model_file, write_model_file
from harness.boosting.model.predictor import Predictor
from harness.boosting.model.unseen_values import find_drifted_columns
from harness.boosting.parameters import EstimatorParameters, validate_parameters
from harness.boosting.resolved_parameters import resolve_parameters
from harness.boosting.runtime.array_types import FloatArray
from harness.boosting.runtime.thread_pool import resolve_thread_count
from harness.boosting.training.duplicates import normalize_repeated_rows
from harness.boosting.training.fit_arguments import (
    apply_class_weights,
    make_weighted_rows,
    unpack_eval_set,
)
from harness.boosting.training.trainer import train_ensemble
from harness.tabular import (
    ColumnArrays,
    Schema,
    encode_class_labels,
    validate_regression_target,
)
from harness.utils.format_1_pickles import convert_schema


class _BaseOrderedBoosting(BaseEstimator, EstimatorParameters):
    __init__ = EstimatorParameters.__init__

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, eval_set: Any = None, groups: Any = None
    ) -> Self:
        """Fit the model. If this raises, the previously fitted model is unchanged.

        Parameters
        ----------
        X : DataFrame, Arrow table or array-like of shape (n_samples, n_features)
            Training rows. Text, `category`, date and missing values need no preprocessing.
        y : array-like of shape (n_samples,)
            Class labels or real targets.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights. A row of weight 0 is dropped.
        eval_set : tuple (X, y) or (X, y, sample_weight), default=None
            Rows whose loss is recorded in `eval_losses_`. They affect the model only through
            `early_stopping_rounds`.
        groups : array-like of shape (n_samples,), default=None
            A label for each row, such as a customer, where new rows will come from other groups.
            A group stays in one validation fold, and its rows do not enter each other's ordered
            target statistics. A row with a missing label is a group of its own.

        Returns
        -------
        self
        """
        validate_parameters(self)
        if self.early_stopping_rounds and eval_set is None:
            raise ValueError(
                "early_stopping_rounds needs an eval_set. Without one, leave it and n_estimators "
                "as None: the number of trees is then cross-validated on the training rows."
            )
        schema, columns = Schema.fit_transform(
            X, self.categorical_features, calendar_features=self.calendar_features
        )
        classes, y = self._encode_target(X, y, None)
        if len(y) > MAX_ROWS:
            raise ValueError(f"X has {len(y):,} rows; the limit is {MAX_ROWS:,}.")
        class_weights = self._compute_class_weights(classes, y)
        rows = make_weighted_rows(columns, y, sample_weight, groups)
        if self.merge_duplicates and groups is None:
            rows = normalize_repeated_rows(rows)
        rows = apply_class_weights(rows, class_weights)
        eval_rows = None
        if eval_set is not None:
            X_eval, y_eval, eval_weights = unpack_eval_set(eval_set)
            eval_columns = schema.transform(X_eval)
            _, y_eval = self._encode_target(X_eval, y_eval, classes)
            eval_rows = make_weighted_rows(eval_columns, y_eval, eval_weights, None)
            eval_rows = apply_class_weights(eval_rows, class_weights)

        loss = self._create_loss(classes)
        parameters = resolve_parameters(self, loss, len(rows.y), schema.n_columns)
        output = train_ensemble(schema, rows, eval_rows, loss, parameters)
        return self._set_fitted_attributes(
            FittedModel(
                schema=schema,
                classes=classes,
                ensemble=output.ensemble,
                n_members=parameters.n_members,
                learning_rate=parameters.learning_rate,
                feature_importances=output.feature_importances,
                eval_losses=output.eval_losses,
            )
        )

    @property
    def importances_by_name_(self) -> dict[str | int, float]:
        """`feature_importances_` by column name, in descending order."""
        names = self._schema.names or range(self._schema.n_columns)
        pairs = zip(names, self.feature_importances_.tolist(), strict=True)
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    def save(self, path: str | Path) -> None:
        """Write the fitted model to one file, atomically.

        Parameters
        ----------
        path : str or Path
            The file to create or replace. A custom loss function is not saved.
        """
        check_is_fitted(self)
        model = FittedModel(
            schema=self._schema,
            classes=getattr(self, "classes_", None),
            ensemble=self._predictor.ensemble,
            n_members=self.n_members_,
            learning_rate=self.learning_rate_,
            feature_importances=self.feature_importances_,
            eval_losses=self.eval_losses_,
        )
        write_model_file(Path(path), model, self.get_params())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a model that `save` wrote. No code in the file is run.

        Parameters
        ----------
        path : str or Path
            The saved model.

        Returns
        -------
        estimator
            A fitted estimator with bit-identical predictions.
        """
        model, parameters = read_model_file(Path(path), OrderedBoostingClassifier().get_params())
        if (stored_type := model.estimator_type) != cls().__sklearn_tags__().estimator_type:
            raise ValueError(
                f"{path} holds a {stored_type}: use OrderedBoosting{stored_type.title()}.load."
            )
        return cls(**parameters)._set_fitted_attributes(model)

    def __getstate__(self) -> dict[str, Any]:
        """Return the public attributes, and the fitted model in its versioned stored form."""
        state = dict(self.__dict__)
        if self.__sklearn_is_fitted__():
            state["stored_model"] = {
                "version": serialization.FORMAT_VERSION,
                "schema": state.pop("_schema").to_json(),
                "arrays": serialization.serialize_ensemble(state.pop("_predictor").ensemble),
            }
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        stored = self.__dict__.pop("stored_model", None)
        if "_predictor" in state:  # a format 1 pickle, with placeholders for internal classes
            self.__dict__.pop("_class_weights", None)
            stored = {
                "version": 1,
                "schema": convert_schema(state["_schema"]),
                "arrays": serialization.extract_pickled_arrays(state["_predictor"]),
            }
        if stored:
            serialization.check_format_version(stored["version"], "The pickled model")
            self._schema = Schema.from_json(stored["schema"])
            ensemble = serialization.deserialize_ensemble(
                stored["arrays"], stored["version"], self._schema
            )
            self._predictor = Predictor(ensemble)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_predictor")

    def _encode_target(self, X: Any, y: Any, classes: Any) -> tuple[Any, FloatArray]:
        """Return the classes (None in regression) and `y` as floats. `classes` is None at fit."""
        raise NotImplementedError

    def _compute_class_weights(self, classes: Any, y: FloatArray) -> FloatArray | None:
        return None

    def _set_fitted_attributes(self, model: FittedModel) -> Self:
        self._predictor, self._schema = Predictor(model.ensemble), model.schema
        model.schema.set_feature_attributes(self)
        self.n_members_ = model.n_members
        self.n_estimators_ = len(model.ensemble.splits) // model.n_members
        self.learning_rate_ = model.learning_rate
        self.feature_importances_ = model.feature_importances
        self.eval_losses_ = model.eval_losses
        if model.classes is not None:
            self.classes_ = model.classes
        return self

    def _create_loss(self, classes: Any) -> Loss:
        loss = create_default_loss(None if classes is None else len(classes))
        return CustomLoss(self.loss, loss) if callable(self.loss) else loss

    def _transform_input(self, X: Any) -> ColumnArrays:
        """Convert `X`, and warn about columns in which many rows have unseen values."""
        schema, columns = self._schema, self._schema.transform(X)
        missing, unseen = find_drifted_columns(self._predictor.ensemble.substitutes, columns)
        fractions = {schema.numeric_indices[i]: fraction for i, fraction in missing.items()}
        fractions |= {schema.categorical_indices[i]: fraction for i, fraction in unseen.items()}
        if fractions:
            index = max(fractions, key=fractions.__getitem__)
            others = f" (and {len(fractions) - 1} more)" if len(fractions) > 1 else ""
            warnings.warn(
                f"Column {schema.names[index] if schema.names else index!r}{others} has categories "
                f"or missing values that `fit` did not see, in {fractions[index]:.0%} of the rows. "
                "They are scored as typical values. Check the column, or fit on newer data.",
                stacklevel=4,
            )
        return columns

    def _predict_scores(self, X: Any) -> FloatArray:
        check_is_fitted(self)
        n_threads = resolve_thread_count(self.n_jobs)
        return self._predictor.predict_scores(self._transform_input(X), n_threads)

    def _predict_response(self, X: Any) -> FloatArray:
        scores = self._predict_scores(X)
        return self._create_loss(getattr(self, "classes_", None)).apply_inverse_link(scores)

    def _predict_staged_response(self, X: Any) -> Iterator[FloatArray]:
        check_is_fitted(self)
        by_tree = self._predictor.predict_staged_scores(self._transform_input(X))
        by_round = itertools.islice(by_tree, self.n_members_ - 1, None, self.n_members_)
        return map(self._create_loss(getattr(self, "classes_", None)).apply_inverse_link, by_round)


@dataclass(kw_only=True, eq=False, repr=False)
class OrderedBoostingClassifier(ClassifierMixin, _BaseOrderedBoosting):
    __doc__ = CLASSIFIER_DOCSTRING

    class_weight: str | dict[Any, float] | None = None

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the most probable label of each row of `X`, as an array (n_samples,)."""
        class_indices = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[class_indices])

    def predict_proba(self, X: Any) -> FloatArray:
        """Return class probabilities (n_samples, n_classes), in the order of `classes_`."""
        return self._predict_response(X)

    def decision_function(self, X: Any) -> FloatArray:
        """Return raw scores: log-odds (n_samples,) for two classes, else (n_samples, n_classes)."""
        scores = self._predict_scores(X)
        return scores[0] if len(scores) == 1 else scores.T

    def staged_predict(self, X: Any) -> Iterator[NDArray[Any]]:
        """Yield the result of `predict` after each round."""
        return (self.classes_[stage.argmax(axis=1)] for stage in self.staged_predict_proba(X))

    def staged_predict_proba(self, X: Any) -> Iterator[FloatArray]:
        """Yield the result of `predict_proba` after each round."""
        return self._predict_staged_response(X)

    def _encode_target(self, X: Any, y: Any, classes: Any) -> tuple[Any, FloatArray]:
        classes, class_indices = encode_class_labels(y, X, classes)
        return classes, class_indices.astype(np.float64)

    def _compute_class_weights(self, classes: Any, y: FloatArray) -> FloatArray | None:
        if self.class_weight is None:
            return None
        return compute_class_weight(
            self.class_weight, classes=classes, y=classes[y.astype(np.intp)]
        )


class OrderedBoostingRegressor(RegressorMixin, _BaseOrderedBoosting):
    __doc__ = REGRESSOR_DOCSTRING

    def predict(self, X: Any) -> FloatArray:
        """Return the predicted value of each row of `X`, as an array (n_samples,)."""
        return self._predict_response(X)

    def staged_predict(self, X: Any) -> Iterator[FloatArray]:
        """Yield the result of `predict` after each round."""
        return self._predict_staged_response(X)

    def _encode_target(self, X: Any, y: Any, classes: Any) -> tuple[Any, FloatArray]:
        return None, validate_regression_target(y, X)
