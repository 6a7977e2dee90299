"""Validate per-column settings, and rewrite them so that they give columns by name."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
import yaml

from harness.config import Settings
from harness.errors import HarnessError
from harness.models.columns.kinds import ColumnSettingKind as Kind
from harness.models.columns.kinds import ColumnSettings, select_column_values
from harness.models.estimator_config import EstimatorConfig
from harness.tabular.options import resolve_name

GROUP_KEYWORDS = ("pairwise", "no_interactions")  # scikit-learn's; they name no column
STATISTIC_ENCODINGS = ("ordered_statistic", "aligned_ordered_statistic")


def name_columns(
    estimator_config: EstimatorConfig,
    column_settings: ColumnSettings,
    features: pd.DataFrame,
    input_names: Sequence[str] = (),
) -> Settings:
    """Return the per-column settings of `estimator_config`, in the forms of `ColumnSettingKind`.

    `input_names` are the table's columns except the target, in file order, including those that
    are not `features`. Raise `HarnessError`, naming the setting, if one cannot be applied.
    """
    feature_names = list(features.columns)
    categorical_names = list(features.select_dtypes("category").columns)
    resolver = _ColumnResolver(feature_names, list(input_names) or feature_names, categorical_names)
    settings = {}
    for name, value in select_column_values(
        estimator_config.settings, column_settings, *Kind
    ).items():
        try:
            settings[name] = resolver.parse_setting(column_settings[name].kind, value)
        except HarnessError as error:
            raise HarnessError(f"Cannot use the setting {name}. {error}") from None
    if estimator_config.categoricals not in STATISTIC_ENCODINGS:
        _reject_monotone_categories(settings, column_settings, categorical_names)
    return settings


def _reject_monotone_categories(
    settings: Settings, column_settings: ColumnSettings, categorical_names: list[str]
) -> None:
    declared_names = select_column_values(
        settings, column_settings, Kind.CATEGORICAL, Kind.CATEGORICAL_INDICES
    )
    unordered_names = set(categorical_names).union(*declared_names.values())
    for name, signs in select_column_values(settings, column_settings, Kind.MONOTONE).items():
        for column, sign in signs.items():
            if sign and column in unordered_names:
                raise HarnessError(
                    f"Cannot use the setting {name}. The column '{column}' is categorical, so its "
                    "values have no order: give it 0, or make it numeric."
                )


@dataclass(frozen=True)
class _ColumnResolver:
    """Parses the libraries' notations for columns: names, indices, masks and their text forms."""

    feature_names: list[str]
    input_names: list[str]
    categorical_names: list[str]

    def parse_setting(self, kind: Kind, value: Any) -> Any:
        match kind:
            case Kind.VALUES | Kind.MONOTONE:
                return self._parse_values(value, is_monotone=kind is Kind.MONOTONE)
            case Kind.PREFIXED:
                return self._parse_prefixed(value)
            case Kind.GROUPS:
                return self._parse_groups(value)
            case Kind.IGNORED | Kind.CATEGORICAL | Kind.CATEGORICAL_INDICES:
                return self._parse_selection(value)
            case Kind.MISSING_VALUE if not isinstance(value, Real):
                raise HarnessError(f"Give a number, not {value!r}.")
        return value

    def _parse_values(self, value: Any, *, is_monotone: bool) -> dict[str, Any]:
        if isinstance(value, str) and ":" in value:  # CatBoost's "a:1,b:-1"
            pairs = (pair.rpartition(":") for pair in value.strip("{}").split(","))
            value = {column.strip(): _load_yaml(number) for column, _, number in pairs}
        if isinstance(value, Mapping):
            values = {self._resolve_feature(column): value[column] for column in value}
        else:
            values = self._name_positions(_parse_list(value))
        for column, number in values.items():
            if not isinstance(number, Real) or (is_monotone and number not in (-1, 0, 1)):
                expected = "-1, 0 or 1" if is_monotone else "a number"
                raise HarnessError(f"The column '{column}' has {number!r}, expected {expected}.")
        return values

    def _parse_prefixed(self, value: Any) -> dict[str, str]:
        if isinstance(value, Mapping):
            return {self._resolve_feature(column): value[column] for column in value}
        texts: dict[str, list[str]] = {}
        for entry in value.split(";") if isinstance(value, str) else _parse_list(value):
            column, _, text = str(entry).partition(":")
            texts.setdefault(self._resolve_feature(column), []).append(text)
        return {column: ",".join(parts) for column, parts in texts.items()}

    def _parse_groups(self, value: Any) -> str | list[list[str]]:
        if isinstance(value, str) and value in GROUP_KEYWORDS:
            return value
        groups = _parse_list(value)
        if not all(isinstance(group, list | tuple | set) for group in groups):
            raise HarnessError(f"Give lists of columns, as in [[a,b],[c]], not {value!r}.")
        return [[self._resolve_feature(column) for column in group] for group in groups]

    def _parse_selection(self, value: Any) -> list[str]:
        if isinstance(value, str):
            if value in ("auto", "from_dtype"):
                return self.categorical_names
            value = value.removeprefix("name:")  # LightGBM's notation
        columns = _parse_list(value)
        if columns and all(isinstance(column, bool) for column in columns):
            return [name for name, is_set in self._name_positions(columns).items() if is_set]
        names = map(self._resolve_column, columns)
        return [name for name in names if name in self.feature_names]

    def _name_positions(self, values: list[Any]) -> dict[str, Any]:
        """Return the features' `values`, given for each feature or for each input column."""
        for names in (self.feature_names, self.input_names):
            if len(values) == len(names):
                values_by_name = dict(zip(names, values, strict=True))
                return {name: values_by_name[name] for name in self.feature_names}
        raise HarnessError(
            f"It has {len(values)} value(s), expected one for each of the "
            f"{len(self.feature_names)} features, in file order. Or give columns by name, as in "
            f"{{{self.feature_names[0]}:1}}."
        )

    def _resolve_feature(self, column: Any) -> str:
        name = self._resolve_column(column)
        if name not in self.feature_names:
            raise HarnessError(f"The column '{name}' is not a feature: it is ignored or the group.")
        return name

    def _resolve_column(self, column: Any) -> str:
        """Return the name of the input column that a name or a zero-based index denotes."""
        text = str(column)
        is_index = text.isdecimal() and int(text) < len(self.input_names)
        if not is_index or (not isinstance(column, Integral) and text in self.input_names):
            return resolve_name("column", text, self.input_names)
        index = int(text)
        if self.feature_names[index : index + 1] != [self.input_names[index]]:
            unused_name = next(name for name in self.input_names if name not in self.feature_names)
            raise HarnessError(
                f"The index {index} is ambiguous, because the column '{unused_name}' is not a "
                "feature. Give columns by name."
            )
        return self.input_names[index]


def _parse_list(value: Any) -> list[Any]:
    """Return a sequence, a single value, or text such as "1,0" or "(1,0)", as a list."""
    if isinstance(value, str):
        text = f"[{value[1:-1]}]" if value.startswith("(") and value.endswith(")") else value
        items = _load_yaml(f"[{text}]")
        is_bracketed = len(items) == 1 and isinstance(items[0], list)
        return items[0] if is_bracketed else items
    if isinstance(value, np.ndarray):
        return value.tolist()
    return list(value) if isinstance(value, Iterable) else [value]


def _load_yaml(text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        raise HarnessError(f"Cannot parse {text!r}. Write a list, as in [a,b].") from None
