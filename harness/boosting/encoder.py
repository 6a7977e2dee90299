"""The paper's ordered target statistics as a scikit-learn transformer.

The other libraries' preprocessing uses this module, so it imports nothing else from the engine:
an edit to the engine then leaves their stored fits valid.
"""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from harness.tabular import (
    ColumnArrays,
    Schema,
    encode_class_labels,
    validate_regression_target,
    validate_sample_weight,
)
from harness.tabular.numeric import hash_columns
from harness.utils.format_1_pickles import convert_schema

_MAX_INTEGER_CLASSES = 20  # with more distinct integers, target_type="auto" means continuous
_N_PRIOR_FOLDS = 5
_MAX_RELATIVE_DISAGREEMENT = 0.25  # of the targets of copies, relative to that of random rows
_MIN_RECORDS_PER_CATEGORY = 1.2


class OrderedTargetEncoder(TransformerMixin, BaseEstimator):
    """Encode each category as (sum of targets + prior_weight * prior) / (count + prior_weight).

    `fit_transform` uses, for each row, only the rows before it in one random permutation, so that
    a row's own target never enters its encoding. `transform` uses all training rows. Call the
    first on the training rows and the second on new rows, as a `Pipeline` does.

    Numbers and dates pass through, as float64 and as Unix time. A multiclass target gives each
    categorical column one output per class.

    Parameters
    ----------
    categorical_features : list of str or int, or boolean mask, default=None
        Columns to encode in addition to text and `category` ones.
    prior : float, default=None
        The encoding of an unseen category. None means the base rate: the mean target, or each
        class's frequency. `fit_transform` then computes a row's prior from the other four of five
        folds, and omits the row's exact copies from its statistic. A number gives the paper's
        statistics unchanged: 0.5 encodes a binary target as (positives + 1) / (count + 2).
    prior_weight : float, default=2.0
        The weight of the prior, in rows.
    target_type : {"auto", "classes", "continuous"}, default="auto"
        "auto" treats numbers as continuous if any is fractional or over 20 are distinct.
    random_state : int, RandomState or None, default=0
        Seed of the permutation.
    calendar_features : bool, default=False
        Whether to append the calendar parts of each date column, named such as COLUMN_weekday.

    Attributes
    ----------
    permutation_ : ndarray of shape (n_samples,)
        The training rows in the order in which they were accumulated.
    encodings_ : list of ndarray of shape (n_categories + 1, n_outputs)
        The encodings of each categorical column. The last row is that of an unseen category.
    prior_ : float or ndarray of shape (n_classes,)
        The prior in use; an array for the base rates of a multiclass target.
    classes_ : ndarray of shape (n_classes,) or None
        The class labels; None for a continuous target.
    n_features_in_ : int
        Number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Column names seen in `fit`. Defined only if they are all strings.
    """

    def __init__(
        self,
        categorical_features: Any = None,
        *,
        prior: float | None = None,
        prior_weight: float = 2.0,
        target_type: Literal["auto", "classes", "continuous"] = "auto",
        random_state: Any = 0,
        calendar_features: bool = False,
    ) -> None:
        self.categorical_features = categorical_features
        self.prior = prior
        self.prior_weight = prior_weight
        self.target_type = target_type
        self.random_state = random_state
        self.calendar_features = calendar_features

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn each category's encoding from all rows of `X` and their targets `y`."""
        self._fit_encodings(X, y, sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any, sample_weight: Any = None) -> np.ndarray:
        """Fit, and return (n_samples, n_outputs) with each row encoded from the rows before it."""
        columns, targets, weights = self._fit_encodings(X, y, sample_weight)
        order, priors = self.permutation_, self.prior_
        originals = np.arange(len(order))
        if self.prior is None:
            originals = _find_originals(columns, targets, order)
            folds = np.argsort(order)[originals] % _N_PRIOR_FOLDS
            priors = self._compute_out_of_fold_priors(folds, targets, weights)
        n_records, encoded = np.count_nonzero(originals == np.arange(len(order))), []
        for codes, n_categories in zip(columns.codes, self._schema.category_counts, strict=True):
            sums, counts = _compute_preceding_totals(codes, targets, weights, order)
            # If each category is one distinct row, the repeats are the category's only evidence.
            if n_records >= _MIN_RECORDS_PER_CATEGORY * n_categories:
                sums, counts = sums[originals], counts[originals]
            encoded.append(self._smooth_means(sums, counts, priors))
        return self._stack_columns(columns, encoded)

    def transform(self, X: Any) -> np.ndarray:
        """Return (n_samples, n_outputs) with each row encoded from all training rows."""
        check_is_fitted(self)
        columns = self._schema.transform(X)
        # The code of an unseen category, -1, selects the prior in the last row.
        encoded = [
            table[codes] for table, codes in zip(self.encodings_, columns.codes, strict=True)
        ]
        return self._stack_columns(columns, encoded)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the output column names; a multiclass encoding is named COLUMN_LABEL."""
        check_is_fitted(self)
        if input_features is None:
            input_features = self._schema.names or [f"x{i}" for i in range(self.n_features_in_)]
        suffixes = [""]
        if self.classes_ is not None and len(self.classes_) > 2:
            suffixes = [f"_{label}" for label in self.classes_]
        names = [
            f"{name}{suffix}"
            for name, is_categorical in zip(
                input_features, self._get_categorical_mask(), strict=True
            )
            for suffix in (suffixes if is_categorical else [""])
        ]
        names += [
            f"{input_features[index]}_{part}"
            for index, parts in self._schema.calendar_parts.items()
            for part in parts
        ]
        return np.array(names, dtype=object)

    def __getstate__(self) -> dict[str, Any]:
        """Return the public attributes, and the schema in its stored JSON form."""
        state = dict(self.__dict__)
        if "_schema" in state:
            state["stored_schema"] = state.pop("_schema").to_json()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        attributes = self.__dict__
        attributes.update(state)
        attributes.setdefault("calendar_features", False)  # absent from format 1
        if "schema_" in attributes:  # a format 1 pickle, with placeholders for internal classes
            attributes["stored_schema"] = convert_schema(attributes.pop("schema_"))
        if "stored_schema" in attributes:
            self._schema = Schema.from_json(attributes.pop("stored_schema"))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def _fit_encodings(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[ColumnArrays, np.ndarray, np.ndarray]:
        if not self.prior_weight > 0:
            raise ValueError(f"prior_weight must be positive, not {self.prior_weight!r}.")
        self._schema, columns = Schema.fit_transform(
            X, self.categorical_features, calendar_features=self.calendar_features
        )
        self._schema.set_feature_attributes(self)
        targets = self._encode_targets(y, X)
        weights = validate_sample_weight(sample_weight, len(targets))
        self.prior_: Any = np.average(targets, 0, weights) if self.prior is None else self.prior
        if np.size(self.prior_) == 1:
            self.prior_ = float(np.ravel(self.prior_)[0])
        self.permutation_ = check_random_state(self.random_state).permutation(len(targets))
        self.encodings_ = [
            self._smooth_means(
                *_compute_totals(codes, n_categories + 1, targets, weights), self.prior_
            )
            for codes, n_categories in zip(columns.codes, self._schema.category_counts, strict=True)
        ]
        return columns, targets, weights

    def _encode_targets(self, y: Any, X: Any) -> np.ndarray:
        """Return (n_rows, n_outputs): the continuous target, or class indicators."""
        if self.target_type not in ("auto", "classes", "continuous"):
            raise ValueError(
                f"target_type must be 'auto', 'classes' or 'continuous', not {self.target_type!r}."
            )
        self.classes_: NDArray[Any] | None = None
        if self.target_type == "continuous" or (self.target_type == "auto" and _is_continuous(y)):
            return validate_regression_target(y, X)[:, None]
        self.classes_, class_indices = encode_class_labels(y, X)
        indicators = np.eye(len(self.classes_))[class_indices]
        return indicators[:, 1:] if len(self.classes_) == 2 else indicators

    def _compute_out_of_fold_priors(
        self, folds: np.ndarray, targets: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """Return (n_rows, n_outputs): the mean target outside each row's fold.

        A leave-one-out mean would be a decreasing function of the row's own target.
        """
        sums, counts = _compute_totals(folds, _N_PRIOR_FOLDS, targets, weights)
        priors = np.full_like(sums, 0 if self.classes_ is None else 1 / len(self.classes_))
        for fold in range(_N_PRIOR_FOLDS):
            if count := np.delete(counts, fold).sum():
                priors[fold] = np.delete(sums, fold, axis=0).sum(axis=0) / count
        return priors[folds]

    def _smooth_means(self, sums: np.ndarray, counts: np.ndarray, priors: Any) -> np.ndarray:
        return (sums + self.prior_weight * priors) / (counts[:, None] + self.prior_weight)

    def _get_categorical_mask(self) -> np.ndarray:
        return np.isin(np.arange(self._schema.n_columns), self._schema.categorical_indices)

    def _stack_columns(self, columns: ColumnArrays, encoded: list[np.ndarray]) -> np.ndarray:
        """Interleave the numeric and the encoded columns in input order. Calendar parts follow."""
        numeric, categorical = iter(columns.numbers), iter(encoded)
        outputs = [next(categorical if flag else numeric) for flag in self._get_categorical_mask()]
        return np.column_stack([*outputs, *numeric])


def _compute_totals(
    codes: np.ndarray, n_codes: int, targets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weighted target sums, (n_codes, n_outputs), and the total weight of each code."""
    sums = [np.bincount(codes, weights * target, n_codes) for target in targets.T]
    return np.column_stack(sums), np.bincount(codes, weights, n_codes)


def _compute_preceding_totals(
    codes: np.ndarray, targets: np.ndarray, weights: np.ndarray, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return `_compute_totals` for each row, over the rows of its code before it in `order`."""
    terms = np.column_stack([weights[:, None] * targets, weights])
    ordered_codes = codes[order]
    # Shifting before summing keeps a row's own target out of the rounding error too.
    shifted = pd.DataFrame(terms[order]).groupby(ordered_codes, sort=False).shift(fill_value=0.0)
    terms[order] = shifted.groupby(ordered_codes, sort=False).cumsum().to_numpy()
    return terms[:, :-1], terms[:, -1]


def _find_originals(columns: ColumnArrays, targets: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Return for each row the first row in `order` of which it is a copy, or the row itself.

    Rows with equal features are copies only if their targets nearly always agree. Otherwise they
    are independent observations of features that have few values.
    """
    rows = np.arange(len(order))
    row_hashes = hash_columns([*columns.numbers, *columns.codes])
    _, first_positions, row_ids = np.unique(
        row_hashes[order], return_index=True, return_inverse=True
    )
    originals = np.empty_like(rows)
    originals[order] = order[first_positions[row_ids]]
    repeats = np.flatnonzero(originals != rows)
    target_ids = pd.factorize(hash_columns(targets.T))[0]
    n_disagreeing = np.count_nonzero(target_ids[repeats] != target_ids[originals[repeats]])
    n_expected = (1 - np.bincount(target_ids)[target_ids[repeats]] / len(rows)).sum()
    return originals if n_disagreeing < _MAX_RELATIVE_DISAGREEMENT * n_expected else rows


def _is_continuous(y: Any) -> bool:
    values = np.asarray(y)
    if values.dtype.kind not in "fiu" or isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        return False
    return bool((values != values.round()).any()) or len(np.unique(values)) > _MAX_INTEGER_CLASSES
